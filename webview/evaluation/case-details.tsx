import { type ReactNode, useEffect, useState } from "react";
import type { EvaluatedCase } from "../../protocol/evaluation.ts";
import { StatusIcon } from "../components/icons.tsx";
import { Value } from "../components/value.tsx";
import { listen, send } from "../host.ts";

interface DetailsProps {
  evaluation: string;
  one: EvaluatedCase;
  /** The same case in the evaluation that this one is compared with. */
  before?: EvaluatedCase;
}

export function CaseDetails({ evaluation, one, before }: DetailsProps): ReactNode {
  const { id: caseId, failures, scores = [], output = "", definition } = one;
  const [trace, setTrace] = useState("");
  useEffect(() => {
    send({ type: "readCaseTrace", caseId });
    return listen(
      "caseTrace",
      (message) => message.id === evaluation && message.caseId === caseId && setTrace(message.trace),
    );
  }, [evaluation, caseId]);
  return (
    <article className="case-details">
      <h3>{caseId}</h3>
      {failures.map(({ message, file, line, actual }, index) => (
        <div key={`${index} ${message}`} className="unmet">
          {message}{" "}
          <button
            type="button"
            className="link"
            onClick={() => send({ type: "revealFailure", caseId, index })}
          >
            {file}:{line}
          </button>
          {actual !== output && <pre className="muted">Found: {actual}</pre>}
        </div>
      ))}
      <Value title="Output" value={output} />
      {before && before.output !== output && (
        <Value title="Output in the compared evaluation" value={before.output ?? ""} />
      )}
      {scores.map(({ criterion, score, passed, reason, model, rubric_version }) => (
        <section key={criterion} className="value score">
          <h2>
            Judged by {model}, rubric {rubric_version}
          </h2>
          <StatusIcon status={passed ? "completed" : "failed"} /> <strong>{score}</strong> for {criterion}.{" "}
          {reason}
        </section>
      ))}
      <div className="case-trace">
        <Value title="Trace" value={trace} />
      </div>
      <Value title="The case as it was then" value={definition} />
    </article>
  );
}
