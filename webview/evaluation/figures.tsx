import type { ReactNode } from "react";
import { type Comparison, type Evaluation, formatChanges, formatShare } from "../../protocol/evaluation.ts";
import { formatCost, formatDuration } from "../../protocol/trace-text.ts";
import { Figure } from "../components/figure.tsx";
import { StatusIcon } from "../components/icons.tsx";

export function Figures({ shown, comparison }: { shown: Evaluation; comparison?: Comparison }): ReactNode {
  const { gate, gate_passed, passed, failed, pass_rate, p95_ms, cost, tokens, tool_accuracy } = shown;
  const changes = comparison && formatChanges(comparison);
  return (
    <dl className="figures">
      <Figure title="Gate" detail={`needs ${formatShare(gate)}`}>
        <StatusIcon status={gate_passed ? "completed" : "failed"} /> {gate_passed ? "Passed" : "Failed"}
      </Figure>
      <Figure
        title="Pass rate"
        detail={`${passed} of ${passed + failed}`}
        change={changes?.pass_rate}
        gain={comparison?.changes.pass_rate}
      >
        {formatShare(pass_rate)}
      </Figure>
      <Figure title="P95 latency" detail="for a case" change={changes?.p95_ms}>
        {formatDuration(p95_ms)}
      </Figure>
      <Figure title="Cost" detail={`${tokens.toLocaleString()} tokens`} change={changes?.cost}>
        {formatCost(cost)}
      </Figure>
      {tool_accuracy !== null && (
        <Figure title="Tool accuracy" detail="of cases that expect calls">
          {formatShare(tool_accuracy)}
        </Figure>
      )}
    </dl>
  );
}
