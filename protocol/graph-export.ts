/** A workflow's picture as text, for the editor and the command line alike. */
import { toMermaid } from "./mermaid.ts";
import type { GraphPicture } from "./outline.ts";
import { maskShapes } from "./token-shapes.ts";

export type GraphFormat = "mermaid" | "json";

/** A summary quotes its step's settings, where someone may have pasted a token. */
function masked(picture: GraphPicture): GraphPicture {
  const mask = (text: string | undefined): string | undefined => text && maskShapes(text);
  return {
    ...picture,
    description: mask(picture.description),
    nodes: picture.nodes.map((node) => ({
      ...node,
      title: mask(node.title),
      description: mask(node.description),
      summary: maskShapes(node.summary),
    })),
  };
}

/** Without what only the editor needs, and without this machine's paths. */
function toJson({ workflow, description, start, onError, nodes, edges }: GraphPicture): string {
  const graph = {
    workflow,
    description,
    start,
    on_error: onError,
    nodes: nodes.map((node) => ({
      id: node.id,
      role: node.role === "entry" || node.tool ? "tool" : (node.role ?? "step"),
      kind: node.kind || undefined,
      title: node.title,
      description: node.description,
      summary: node.summary,
      line: node.range.start.line + 1,
      group: node.group,
      position: node.position,
      inside: node.holder,
      start: node.start,
      agent: node.tool?.agent,
      approval: node.tool?.needsApproval,
      calls: node.callee,
    })),
    edges,
  };
  return `${JSON.stringify(graph, null, 2)}\n`;
}

export function exportGraph(picture: GraphPicture, format: GraphFormat): string {
  return (format === "json" ? toJson : toMermaid)(masked(picture));
}
