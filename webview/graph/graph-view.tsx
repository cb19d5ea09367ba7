import { ReactFlowProvider } from "@xyflow/react";
import { type ReactNode, useEffect, useState } from "react";
import { isLive } from "../../protocol/run-state.ts";
import type { CursorMessage, GraphMessage } from "../../protocol/webview.ts";
import { listen, send } from "../host.ts";
import { IconButton } from "../icons.tsx";
import { RunBadge } from "../run-badge.tsx";
import type { ShownRun } from "../shown-run.ts";
import { useRun } from "../use-run.ts";
import { Canvas } from "./canvas.tsx";
import { ProblemBar } from "./problems.tsx";
import { saveWorkflow, workflowKey } from "./use-camera.ts";
import { useScene } from "./use-scene.ts";

interface WorkflowProps {
  graph: GraphMessage;
  run: ShownRun | undefined;
  cursor: CursorMessage | undefined;
}

function Workflow({ graph, run: latest, cursor }: WorkflowProps): ReactNode {
  const [cleared, clear] = useState<string>();
  const run = latest?.id === cleared ? undefined : latest;
  const { scene, failed } = useScene(graph.picture);
  return (
    <>
      <header className="bar">
        <h1>{graph.workflow.name}</h1>
        <span className="bar-detail" title={graph.picture?.description}>
          {graph.picture?.description}
        </span>
        {run && <RunBadge run={run} />}
        {run && (
          <IconButton icon="list-tree" label="Show Trace" onClick={() => send({ type: "showTrace" })} />
        )}
        {run && !isLive(run.state.status) && (
          <IconButton icon="clear-all" label="Clear the Run's Path" onClick={() => clear(run.id)} />
        )}
      </header>
      <div className="canvas" data-stale={graph.stale}>
        {scene && (
          <ReactFlowProvider>
            <Canvas graph={graph} scene={scene} run={run} cursor={cursor} />
          </ReactFlowProvider>
        )}
        {!graph.picture && <p className="empty">The graph appears once this workflow's YAML can be read.</p>}
        {graph.picture?.nodes.length === 0 && (
          <p className="empty">Steps appear here as you add them to spec.steps.</p>
        )}
        {failed && !scene && <p className="empty">This graph could not be laid out.</p>}
        <ProblemBar problems={graph.problems} stale={scene !== undefined && (graph.stale || failed)} />
      </div>
    </>
  );
}

export function GraphView(): ReactNode {
  const [graph, setGraph] = useState<GraphMessage>();
  const [cursor, setCursor] = useState<CursorMessage>();
  const run = useRun();
  useEffect(() => listen("cursor", setCursor), []);
  useEffect(() => listen("graph", setGraph), []);
  useEffect(() => graph && saveWorkflow(graph.workflow), [graph]);
  return graph && <Workflow key={workflowKey(graph.workflow)} graph={graph} run={run} cursor={cursor} />;
}
