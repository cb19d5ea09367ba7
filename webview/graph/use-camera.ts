import { useReactFlow, useViewportStore } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import type { SavedGraph, WorkflowRef } from "../../protocol/webview.ts";
import { savedGraph, saveGraph } from "../host.ts";
import { shapeId } from "./diagram.ts";
import type { Layout } from "./layout/topology.ts";
import { bringIntoView, closeUp, fitAll, fitReadably, type Viewport } from "./viewport.ts";

const SMALLEST_WELCOME = 0.45;

export interface Camera {
  show: (step: string) => void;
  /** Shows a step that the user has added or looked for, and all the picture too unless they have chosen a view. */
  welcome: (step: string) => void;
  fit: () => void;
  zoomIn: () => void;
  zoomOut: () => void;
  /** The user has chosen the present view: keep it through resizes and reloads. */
  hold: () => void;
}

export function workflowKey({ uri, index }: WorkflowRef): string {
  return `${uri}#${index}`;
}

function savedViewport(workflow: WorkflowRef): SavedGraph["viewport"] {
  const saved = savedGraph();
  return saved && workflowKey(saved.workflow) === workflowKey(workflow) ? saved.viewport : undefined;
}

export function saveWorkflow(workflow: WorkflowRef): void {
  saveGraph({ ...savedGraph(), workflow, viewport: savedViewport(workflow) });
}

/** Frames the picture when it opens or its pane is resized, and never because it was edited. */
export function useCamera(workflow: WorkflowRef, layout: Layout): Camera {
  const flow = useReactFlow();
  const width = useViewportStore((view) => view.width);
  const height = useViewportStore((view) => view.height);
  const lastShown = useRef<string>(undefined);
  const pane = { width, height };

  const including = (step: string | undefined, viewport: Viewport): Viewport => {
    const box = step === undefined ? undefined : layout.boxes.get(shapeId(step));
    return box ? bringIntoView(box, viewport, pane) : viewport;
  };
  const frame = useEffectEvent(() => {
    void flow.setViewport(
      savedViewport(workflow) ?? including(lastShown.current, fitReadably(layout.bounds, pane)),
    );
  });
  const drawable = flow.viewportInitialized && layout.boxes.size > 0;
  useEffect(() => {
    if (drawable && width > 0 && height > 0) frame();
  }, [drawable, width, height]);

  const hold = (): void => saveGraph({ ...savedGraph(), workflow, viewport: flow.getViewport() });
  const showFrom = (step: string, viewport: Viewport): void => {
    lastShown.current = step;
    if (width === 0) return;
    void flow.setViewport(including(step, viewport));
    if (savedViewport(workflow)) hold();
  };
  return {
    hold,
    show: (step) => showFrom(step, flow.getViewport()),
    welcome(step) {
      const all = fitAll(layout.bounds, pane);
      const view = savedViewport(workflow) || all.zoom < SMALLEST_WELCOME ? flow.getViewport() : all;
      const box = layout.boxes.get(shapeId(step));
      showFrom(step, box && view.zoom < SMALLEST_WELCOME ? closeUp(box, pane) : view);
    },
    fit: () => {
      saveGraph({ ...savedGraph(), workflow, viewport: undefined });
      void flow.setViewport(fitAll(layout.bounds, pane));
    },
    zoomIn: () => void flow.zoomIn().then(hold),
    zoomOut: () => void flow.zoomOut().then(hold),
  };
}
