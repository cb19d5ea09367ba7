import { useEffect, useState } from "react";
import type { GraphPicture } from "../../protocol/outline.ts";
import { toDiagram } from "./diagram.ts";
import { LayoutQueue, type Scene } from "./layout-queue.ts";
import type { Layout } from "./topology.ts";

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

/** The latest picture that has a layout. `failed` says that a newer one could not be given one. */
export function useScene(picture: GraphPicture | undefined): { scene?: Scene; failed: boolean } {
  const [scene, setScene] = useState<Scene>();
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    if (!picture) return;
    queue.arrange(toDiagram(picture)).then(
      (arranged) => {
        if (arranged) setScene(arranged);
        setFailed(false);
      },
      () => setFailed(true),
    );
  }, [picture]);
  return { scene, failed };
}
