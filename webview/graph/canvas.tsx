import { Background, MiniMap, Panel, ReactFlow } from "@xyflow/react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import type { CursorMessage, GraphMessage } from "../../protocol/webview.ts";
import { send } from "../host.ts";
import { IconButton } from "../icons.tsx";
import type { ShownRun } from "../shown-run.ts";
import { shapeId } from "./diagram.ts";
import { toEdges, toFrames, toNodes } from "./elements.ts";
import type { Scene } from "./layout-queue.ts";
import { ARROW_KEYS, neighbour } from "./neighbour.ts";
import { FrameNode, MarkerNode, StepNode } from "./nodes.tsx";
import { RouteEdge } from "./route-edge.tsx";
import { runPath, stepToWatch } from "./run-path.ts";
import { useCamera } from "./use-camera.ts";
import { MIN_ZOOM } from "./viewport.ts";

const NODE_TYPES = { step: StepNode, marker: MarkerNode, frame: FrameNode };
const EDGE_TYPES = { route: RouteEdge };
const KEYBOARD_HELP = "Press Enter to go to this step's lines, or an arrow key to go to another step.";
const ARIA_LABELS = {
  "node.a11yDescription.default": KEYBOARD_HELP,
  "node.a11yDescription.keyboardDisabled": KEYBOARD_HELP,
};
const SHAPES_WORTH_A_MAP = 30;

interface CanvasProps {
  graph: GraphMessage;
  scene: Scene;
  run: ShownRun | undefined;
  cursor: CursorMessage | undefined;
}

export function Canvas({ graph, scene, run, cursor }: CanvasProps): ReactNode {
  const camera = useCamera(graph.workflow, scene.layout);
  const path = useMemo(() => runPath(run), [run]);
  const edges = useMemo(() => toEdges(scene, path), [scene, path]);
  const nodes = useMemo(
    () => [...toFrames(scene), ...toNodes(scene, path, graph.problems, cursor?.step, run?.agents.supervised)],
    [scene, run, path, graph.problems, cursor?.step],
  );

  const show = useEffectEvent(camera.show);
  const watched = stepToWatch(run, path);
  useEffect(() => {
    if (cursor?.scroll && cursor.step !== undefined) show(cursor.step);
  }, [cursor]);
  useEffect(() => {
    if (watched !== undefined) show(watched);
  }, [watched]);

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const zoom = { "+": camera.zoomIn, "=": camera.zoomIn, "-": camera.zoomOut, "0": camera.fit }[event.key];
    if (zoom) return zoom();

    const steps = nodes.filter((node) => node.type === "step");
    const focused = steps.find(
      ({ id }) => event.target instanceof HTMLElement && id === event.target.dataset.id,
    );
    const direction = ARROW_KEYS[event.key];
    if (focused && (event.key === "Enter" || event.key === " ")) {
      event.preventDefault();
      send({ type: "revealStep", step: focused.data.step.id, focus: event.key === "Enter" });
    } else if (event.key === "o" && focused?.data.step.callee !== undefined) {
      event.preventDefault();
      send({ type: "openWorkflow", name: focused.data.step.callee });
    } else if (direction) {
      event.preventDefault();
      const next = focused
        ? neighbour(scene, focused.data.step.id, direction)
        : (cursor?.step ?? steps[0]?.data.step.id);
      if (next === undefined) return;
      camera.show(next);
      const selector = `[data-id="${CSS.escape(shapeId(next))}"]`;
      event.currentTarget.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
    }
  }

  return (
    <ReactFlow
      aria-label={`Graph of ${graph.workflow.name}`}
      className={run ? "has-run" : undefined}
      tabIndex={-1}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      ariaLabelConfig={ARIA_LABELS}
      // The text's cursor decides what is selected.
      elementsSelectable={false}
      nodesDraggable={false}
      nodesConnectable={false}
      edgesFocusable={false}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      panOnScroll
      paneDragThreshold={4}
      zoomOnDoubleClick={false}
      minZoom={MIN_ZOOM}
      attributionPosition="bottom-left"
      onKeyDown={onKeyDown}
      onMoveEnd={(userEvent) => userEvent && camera.hold()}
      onNodeClick={({ detail: clicks }, node) => {
        if (node.type === "step") send({ type: "revealStep", step: node.data.step.id, focus: clicks > 1 });
      }}
    >
      <Background gap={20} />
      <Panel position="top-left" className="zoom-buttons">
        <IconButton icon="zoom-in" label="Zoom In (+)" onClick={camera.zoomIn} />
        <IconButton icon="zoom-out" label="Zoom Out (-)" onClick={camera.zoomOut} />
        <IconButton icon="screen-full" label="Fit to View (0)" onClick={camera.fit} />
      </Panel>
      {nodes.length > SHAPES_WORTH_A_MAP && <MiniMap pannable style={{ width: 90, height: 140 }} />}
    </ReactFlow>
  );
}
