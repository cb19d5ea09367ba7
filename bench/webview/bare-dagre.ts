// A worker that lays out the canvas's boxes and lines with dagre alone, and answers with the time that took.
import { Graph, layout } from "@dagrejs/dagre";
import type { Topology } from "../../webview/graph/layout/topology.ts";

addEventListener("message", ({ data: { boxes, lines } }: MessageEvent<Topology>) => {
  const start = performance.now();
  const graph = new Graph({ multigraph: true });
  graph.setGraph({});
  for (const { id, width, height } of boxes) graph.setNode(id, { width, height });
  for (const { id, source, target, back, label } of lines)
    graph.setEdge(back ? target : source, back ? source : target, label, id);
  layout(graph);
  postMessage(performance.now() - start);
});
