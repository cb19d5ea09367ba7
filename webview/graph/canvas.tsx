import { Background, type FinalConnectionState, ReactFlow, useReactFlow } from "@xyflow/react";
import { type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import type { CursorMessage, GraphMessage } from "../../protocol/webview.ts";

import { send } from "../host.ts";
import type { ShownRun } from "../run/shown-run.ts";
import { CanvasTools } from "./canvas-tools.tsx";
import { focusStep, KEYBOARD_HELP, onCanvasKey } from "./editing/canvas-keys.ts";
import { edit } from "./editing/changes.ts";
import { connection } from "./editing/gestures.ts";
import { GRID } from "./editing/moving.ts";
import { portOf } from "./editing/ports.tsx";
import type { Editing } from "./editing/use-editing.ts";
import { useMoving } from "./editing/use-moving.ts";
import { toEdges, toFrames, toGroups, toNodes } from "./elements.ts";
import type { Scene } from "./layout/layout-queue.ts";
import { type Point, STEP_WIDTH } from "./layout/topology.ts";
import { FrameNode, GroupNode, MarkerNode, StepNode } from "./nodes.tsx";
import { RouteEdge } from "./route-edge.tsx";
import { type RunPath, runPath, stepToWatch } from "./run-path.ts";

import { useCamera } from "./use-camera.ts";
import { MIN_ZOOM } from "./viewport.ts";

const NODE_TYPES = { step: StepNode, marker: MarkerNode, frame: FrameNode, cluster: GroupNode };
const EDGE_TYPES = { route: RouteEdge };
const ARIA_LABELS = {
  "node.a11yDescription.default": KEYBOARD_HELP,
  "node.a11yDescription.keyboardDisabled": KEYBOARD_HELP,
};
const SNAP_GRID: [number, number] = [GRID, GRID];
const SHAPES_DRAWN_UNSEEN = 300;

interface CanvasProps {
  graph: GraphMessage;
  scene: Scene;
  run: ShownRun | undefined;
  covered: RunPath | undefined;
  cursor: CursorMessage | undefined;
  editing: Editing;
}

export function Canvas({ graph, scene, run, covered, cursor, editing }: CanvasProps): ReactNode {
  const { selection } = editing;
  const flow = useReactFlow();
  const moving = useMoving(scene);
  const { layout } = moving;
  const camera = useCamera(graph.workflow, layout);

  const path = useMemo(() => covered ?? runPath(run), [covered, run]);
  const restingEdges = useMemo(() => toEdges(scene, path), [scene, path]);
  const restingNodes = useMemo(
    () => toNodes(scene, path, graph.problems, run?.agents.supervised),
    [scene, run, path, graph.problems],
  );
  const scenery = useMemo(
    () => [...toFrames({ ...scene, layout }), ...toGroups({ ...scene, layout })],
    [scene, layout],
  );
  // Only what is selected or moved is a new object, so a drag or a click redraws nothing else.
  const nodes = useMemo(
    () => [
      ...scenery,
      ...restingNodes.map((node) => {
        const [box, selected] = [layout.boxes.get(node.id), selection.ids.has(node.id)];
        const isResting = !box || (box === scene.layout.boxes.get(node.id) && !selected);
        return isResting ? node : { ...node, selected, position: { x: box.x, y: box.y } };
      }),
    ],
    [scene, scenery, restingNodes, layout, selection.ids],
  );
  const edges = useMemo(
    () =>
      restingEdges.map((edge) => {
        const [line, selected] = [layout.lines.get(edge.id), selection.ids.has(edge.id)];
        if (!line || !edge.data || (line === edge.data.line && !selected)) return edge;
        return { ...edge, selected, data: { ...edge.data, line } };
      }),
    [restingEdges, layout, selection.ids],
  );

  const show = useEffectEvent(camera.show);
  const welcome = useEffectEvent(camera.welcome);
  const watched = stepToWatch(run, path);
  useEffect(() => {
    if (cursor?.scroll && cursor.step !== undefined) show(cursor.step);
  }, [cursor]);
  useEffect(() => {
    if (watched !== undefined) show(watched);
  }, [watched]);

  useEffect(() => {
    const step = selection.arrived?.step;
    if (step === undefined) return undefined;
    welcome(step);
    send({ type: "revealStep", step, focus: false });
    // React Flow draws the node one frame later. A field that the user has gone on to keeps the focus.
    const frame = requestAnimationFrame(() => {
      if (document.hasFocus() && !document.activeElement?.closest(".inspector, .palette")) focusStep(step);
    });
    return () => cancelAnimationFrame(frame);
  }, [selection.arrived]);

  function cornerAt({ clientX, clientY }: { clientX: number; clientY: number }): Point {
    const { x, y } = flow.screenToFlowPosition({ x: clientX, y: clientY }, { snapToGrid: true });
    return { x: x - STEP_WIDTH / 2, y };
  }

  /** The whole of a step takes a line, and the empty canvas offers a new step. */
  function onConnectEnd(event: MouseEvent | TouchEvent, { fromHandle }: FinalConnectionState): void {
    const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
    const under = pointer && document.elementFromPoint(pointer.clientX, pointer.clientY);
    if (!under || !graph.picture || !fromHandle) return;
    const id = under.closest<HTMLElement>(".react-flow__node")?.dataset.id;
    const [from, target] = [portOf(fromHandle.id), scene.diagram.shapes.find((shape) => shape.id === id)];
    if (id === fromHandle.nodeId) return;
    if (from && target) edit(...connection(graph.picture, from, target));
    else if (from && under.closest(".react-flow__pane")) {
      const isPlacedByHand = graph.picture.nodes.some((node) => node.id === from.step && node.position);
      editing.openPalette({ from, position: isPlacedByHand && from.signal ? cornerAt(pointer) : undefined });
    } else if (target?.type === "step" && !target.step.role && target.within === undefined)
      edit({ type: "set", path: ["spec", "start"], value: target.step.id });
  }

  return (
    <ReactFlow
      aria-label={`Graph of ${graph.workflow.name}`}
      className={run || covered ? "has-run" : undefined}
      tabIndex={-1}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      ariaLabelConfig={ARIA_LABELS}
      nodesDraggable={false}
      nodeDragThreshold={4}
      snapToGrid
      snapGrid={SNAP_GRID}
      connectOnClick={false}
      connectionDragThreshold={4}
      edgesFocusable={false}
      disableKeyboardA11y
      onlyRenderVisibleElements={nodes.length > SHAPES_DRAWN_UNSEEN}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      panOnScroll
      paneDragThreshold={4}
      zoomOnDoubleClick={false}
      minZoom={MIN_ZOOM}
      attributionPosition="bottom-left"
      onKeyDown={(event) => onCanvasKey(event, { scene, camera, editing, moving })}
      onMoveEnd={(userEvent) => userEvent && camera.hold()}
      onNodesChange={(changes) => {
        selection.mark(changes.getByType("select"));
        moving.drag(
          changes.getByType("position").flatMap(({ id, position }) => (position ? [[id, position]] : [])),
        );
      }}
      onEdgesChange={(changes) => selection.mark(changes.getByType("select"))}
      onNodeDragStop={(_event, _node, dragged) =>
        moving.drop(dragged.map(({ id, position }) => [id, position]))
      }
      onConnectEnd={onConnectEnd}
      onPaneClick={(event) => event.detail === 2 && editing.openPalette({ position: cornerAt(event) })}
      onNodeClick={({ detail: clicks, target, ctrlKey, metaKey }, node) => {
        const from = portOf((target as Element).closest<HTMLElement>(".port")?.dataset.port);
        if (from) editing.openPalette({ from });
        else if (node.type === "cluster") selection.select(node.data.members);
        else if (node.type === "step" && !ctrlKey && !metaKey) {
          selection.select([node.id]);
          send({ type: "revealStep", step: node.data.step.id, focus: clicks > 1 });
        }
      }}
    >
      <Background gap={2 * GRID} />
      <CanvasTools scene={scene} camera={camera} />
    </ReactFlow>
  );
}
