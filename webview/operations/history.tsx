import type { ReactNode } from "react";
import type { LogLine, RolloutRecord } from "../../protocol/operations.ts";
import { useStickToEnd } from "../components/use-stick-to-end.ts";
import { formatMoment, formatServed } from "./format.ts";

function Lines({ label, lines, follows }: { label: string; lines: LogLine[]; follows: boolean }): ReactNode {
  const scroller = useStickToEnd(follows);
  if (lines.length === 0) return <p className="nothing">Nothing yet.</p>;
  return (
    <div className="lines" ref={scroller} role="group" aria-label={label} tabIndex={0}>
      {lines.map(({ at, text }, index) => (
        <p key={index}>
          <time className="muted">{formatMoment(at)}</time>
          <span>{text}</span>
        </p>
      ))}
    </div>
  );
}

export function Rollouts({ rollouts }: { rollouts: RolloutRecord[] }): ReactNode {
  const lines = rollouts.map((one) => ({ at: one.at, text: `${one.workflow}: ${formatServed(one)}` }));
  return <Lines label="Rollouts, the newest first" lines={lines} follows={false} />;
}

export function Log({ lines }: { lines: LogLine[] }): ReactNode {
  return <Lines label="The log's lines" lines={lines} follows />;
}
