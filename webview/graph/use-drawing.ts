import { useEffect, useState } from "react";
import type { GraphMessage } from "../../protocol/webview.ts";
import { listen } from "../host.ts";
import { toDiagram } from "./diagram.ts";
import { LayoutQueue, type Scene } from "./layout/layout-queue.ts";
import type { Layout } from "./layout/topology.ts";
import { workflowKey } from "./use-camera.ts";

/** `layout-worker.ts`, bundled by the build. A webview can start a worker only from a blob. */
declare const LAYOUT_WORKER_SOURCE: string;

const worker = new Worker(URL.createObjectURL(new Blob([LAYOUT_WORKER_SOURCE], { type: "text/javascript" })));

const queue = new LayoutQueue(
  (topology) =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }: MessageEvent<Layout>) => resolve(data);
      worker.onerror = reject;
      worker.postMessage(topology);
    }),
);

export interface Drawing {
  graph: GraphMessage;
  /** The latest picture that has a layout. */
  scene?: Scene;
  /** A newer picture could not be given one. */
  failed: boolean;
}

/** A graph is laid out as soon as it comes, and only then drawn, so that an edit is drawn once. */
export function useDrawing(): Drawing | undefined {
  const [drawing, setDrawing] = useState<Drawing>();
  useEffect(() => {
    let latest: GraphMessage | undefined;
    async function draw(graph: GraphMessage): Promise<void> {
      const key = workflowKey(graph.workflow);
      const isAnother = !latest || workflowKey(latest.workflow) !== key;
      latest = graph;
      // Edits go to the new workflow from now on, so the old one must not stay in sight.
      if (isAnother || !graph.picture) setDrawing({ graph, failed: false });
      if (!graph.picture) return;
      try {
        const scene = await queue.arrange(toDiagram(graph.picture));
        if (scene && latest.picture && workflowKey(latest.workflow) === key)
          setDrawing({ graph, scene, failed: false });
      } catch {
        if (latest === graph) setDrawing((before) => ({ graph, scene: before?.scene, failed: true }));
      }
    }
    return listen("graph", (graph) => void draw(graph));
  }, []);
  return drawing;
}
