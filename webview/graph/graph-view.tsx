import { ReactFlowProvider } from "@xyflow/react";
import { type ReactNode, useEffect, useState } from "react";
import type { PaletteItem } from "../../protocol/canvas.ts";
import { isLive } from "../../protocol/run-state.ts";
import type { CoverageMessage, CursorMessage } from "../../protocol/webview.ts";
import { Icon, IconButton } from "../components/icons.tsx";
import { RunBadge } from "../components/run-badge.tsx";
import { send } from "../host.ts";
import { type ShownRun, updateRun } from "../run/shown-run.ts";
import { Button } from "../toolkit.ts";
import { useFolded, useLatest } from "../use-messages.ts";
import { Canvas } from "./canvas.tsx";
import { CoverageBadge, useCoverage } from "./coverage.tsx";
import { onHistoryKey } from "./editing/history-keys.ts";
import { Palette } from "./editing/palette.tsx";
import { useEditing } from "./editing/use-editing.ts";
import { Inspector } from "./inspector/inspector.tsx";
import { ProblemBar } from "./problems.tsx";
import { saveWorkflow, workflowKey } from "./use-camera.ts";
import { type Drawing, useDrawing } from "./use-drawing.ts";

interface WorkflowProps {
  drawing: Drawing;
  run: ShownRun | undefined;
  tested: CoverageMessage | undefined;
  cursor: CursorMessage | undefined;
  palette: PaletteItem[];
}

function BarButton(props: {
  icon: string;
  label: string;
  isPressed?: boolean;
  onClick: () => void;
}): ReactNode {
  const { icon, label, isPressed, onClick } = props;
  return (
    <button
      type="button"
      className="bar-button"
      aria-label={label}
      title={label}
      aria-pressed={isPressed}
      onClick={onClick}
    >
      <Icon name={icon} />
      <span>{label}</span>
    </button>
  );
}

function Workflow({ drawing, run: latest, tested, cursor, palette }: WorkflowProps): ReactNode {
  const { graph, scene, failed } = drawing;
  const [cleared, clear] = useState<string>();
  const coverage = useCoverage(tested, graph.picture, latest);
  const run = coverage || latest?.id === cleared ? undefined : latest;
  const editing = useEditing(graph.picture, scene?.diagram, cursor);
  const { isInspecting, placement } = editing;
  return (
    <>
      <header className="bar">
        <h1>{graph.workflow.name}</h1>
        <span className="bar-detail" title={graph.picture?.description}>
          {graph.picture?.description}
        </span>
        {coverage && <CoverageBadge coverage={coverage} />}
        {run && <RunBadge run={run} />}
        {run && (
          <IconButton icon="list-tree" label="Show Trace" onClick={() => send({ type: "showTrace" })} />
        )}
        {run && !isLive(run.state.status) && (
          <IconButton icon="clear-all" label="Clear the Run's Path" onClick={() => clear(run.id)} />
        )}
        <BarButton icon="add" label="Add Step" onClick={() => editing.openPalette()} />
        <BarButton
          icon="settings"
          label="Settings"
          isPressed={isInspecting}
          onClick={() => editing.inspect(!isInspecting)}
        />
      </header>
      <div className="workbench">
        <div className="canvas" data-stale={graph.stale}>
          {scene && (
            <ReactFlowProvider>
              <Canvas
                graph={graph}
                scene={scene}
                run={run}
                covered={coverage?.path}
                cursor={cursor}
                editing={editing}
              />
            </ReactFlowProvider>
          )}
          {!graph.picture && (
            <p className="empty">The graph appears once this workflow's YAML can be read.</p>
          )}
          {graph.picture?.nodes.length === 0 && (
            <div className="empty">
              This workflow has no steps yet.
              <Button onClick={() => editing.openPalette()}>Add the First Step</Button>
            </div>
          )}
          {failed && !scene && <p className="empty">This graph could not be laid out.</p>}
          <ProblemBar problems={graph.problems} stale={scene !== undefined && (graph.stale || failed)} />
        </div>
        {isInspecting && <Inspector graph={graph} editing={editing} />}
        {placement && (
          <Palette
            items={palette}
            from={placement.from}
            onChoose={editing.add}
            onClose={editing.closePalette}
          />
        )}
      </div>
    </>
  );
}

export function GraphView(): ReactNode {
  const drawing = useDrawing();
  const graph = drawing?.graph;
  const cursor = useLatest("cursor");
  const palette = useLatest("palette")?.items ?? [];
  const tested = useLatest("coverage");
  const run = useFolded("run", updateRun);
  useEffect(() => {
    document.addEventListener("keydown", onHistoryKey);
    return () => document.removeEventListener("keydown", onHistoryKey);
  }, []);

  useEffect(() => graph && saveWorkflow(graph.workflow), [graph]);
  return (
    drawing && (
      <Workflow
        key={workflowKey(drawing.graph.workflow)}
        drawing={drawing}
        run={run}
        tested={tested}
        cursor={cursor}
        palette={palette}
      />
    )
  );
}
