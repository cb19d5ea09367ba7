/** Test coverage, drawn as if it were the path of one run. */
import { type ReactNode, useMemo, useState } from "react";
import { describeShares, type WorkflowCoverage } from "../../protocol/coverage.ts";
import type { GraphPicture } from "../../protocol/outline.ts";
import type { CoverageMessage } from "../../protocol/webview.ts";
import { Icon, IconButton } from "../components/icons.tsx";
import type { ShownRun } from "../run/shown-run.ts";
import { pathId } from "./diagram.ts";
import type { RunPath } from "./run-path.ts";

export interface ShownCoverage {
  summary: string;
  path: RunPath;
  clear(): void;
}

function pathOf({ steps }: WorkflowCoverage, { nodes }: GraphPicture): RunPath {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const path: RunPath = new Map();
  for (const node of nodes) {
    const step = byId.get(node.tool?.name ?? node.id);
    if (!step) continue;
    const signals = new Set(step.routes.flatMap(({ signal, count }) => (count > 0 ? signal : [])));
    // A Response has no route, and is drawn with a line to the end.
    if (step.routes.length === 0 && step.count > 0) signals.add("default");
    path.set(pathId(node), { status: step.count > 0 ? "completed" : "skipped", count: step.count, signals });
  }
  return path;
}

/** Of the latest run and the latest coverage, the graph shows the newer. */
export function useCoverage(
  message: CoverageMessage | undefined,
  picture: GraphPicture | undefined,
  run: ShownRun | undefined,
): ShownCoverage | undefined {
  const [clearedAt, setClearedAt] = useState(0);
  const since = Math.max(clearedAt, run?.state.started?.at ?? 0);
  return useMemo(() => {
    if (!message?.coverage || message.coverage.workflow !== picture?.workflow || message.at <= since)
      return undefined;
    return {
      summary: describeShares(message.coverage.steps),
      path: pathOf(message.coverage, picture),
      clear: () => setClearedAt(message.at),
    };
  }, [message, picture, since]);
}

export function CoverageBadge({ coverage }: { coverage: ShownCoverage }): ReactNode {
  return (
    <>
      <span className="run-badge" role="status" title="What the tests reached">
        <Icon name="coverage" />
        {coverage.summary}
      </span>
      <IconButton icon="clear-all" label="Clear the Coverage" onClick={() => coverage.clear()} />
    </>
  );
}
