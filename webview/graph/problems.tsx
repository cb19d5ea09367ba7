import type { ReactNode } from "react";
import type { GraphProblem } from "../../protocol/outline.ts";
import { Icon } from "../components/icons.tsx";
import { send } from "../host.ts";

export function worstOf(problems: GraphProblem[]): GraphProblem | undefined {
  const first = (severity: GraphProblem["severity"]): GraphProblem | undefined =>
    problems.find((problem) => problem.severity === severity);
  return first("error") ?? first("warning") ?? problems[0];
}

/** Lies over the canvas: a bar that took room would move the picture at every typing error. */
export function ProblemBar({ problems, stale }: { problems: GraphProblem[]; stale: boolean }): ReactNode {
  const worst = worstOf(problems);
  if (!worst) return stale && <p className="problem-bar">Showing the last picture that could be drawn.</p>;
  return (
    <button
      type="button"
      className="problem-bar"
      data-severity={worst.severity}
      title={worst.message}
      onClick={() => send({ type: "revealProblem", index: problems.indexOf(worst) })}
    >
      <Icon name={worst.severity} />
      <span className="problem-text">
        Line {worst.range.start.line + 1}: {worst.message}
      </span>
      {problems.length > 1 && <span className="muted">+{problems.length - 1} more</span>}
      {stale && <span className="muted">Last good picture</span>}
    </button>
  );
}
