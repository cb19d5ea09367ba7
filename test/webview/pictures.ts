import type { GraphEdge, GraphPicture } from "../../protocol/outline.ts";

const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };

/** Each route is `from to [signal] [type]`. The first step starts. */
export function pictureOf(steps: string[], routes: string[]): GraphPicture {
  return {
    workflow: "sample",
    callees: [],
    start: steps.slice(0, 1),
    nodes: steps.map((id) => ({ id, kind: "Agent", icon: "sparkle", summary: "default", range })),
    edges: routes.map((route) => {
      const [from, to, signal = "default", type = "route"] = route.split(" ");
      return { from, to, signal, type } as GraphEdge;
    }),
  };
}
