import type { GraphEdge, GraphNode, GraphPicture } from "./outline.ts";
import { shortened } from "./shorten.ts";

const LONGEST_SUMMARY = 60;
const ARROWS: Record<GraphEdge["type"], string> = { route: "-->", next: "-->", failure: "-.->", back: "==>" };

/** Mermaid reads HTML, Markdown, directives, icons and formulas in a label, so other marks go by their number. */
function label(...lines: (string | undefined)[]): string {
  const escaped = lines
    .map((line) => line?.replaceAll(/\s+/g, " ").trim() ?? "")
    .filter((line) => line !== "")
    .map((line) =>
      line.replaceAll(
        /[^\p{L}\p{M}\p{N} ,.?'/·…_-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^-|(?<=^\d+)\.|(?<=direction) |(?<=www)\./gu,
        (mark) => `#${mark.codePointAt(0)};`,
      ),
    );
  return `"${escaped.join("<br>") || " "}"`;
}

function shapeOf({ id, role, kind, title, summary, tool }: GraphNode): string {
  if (role === "note") return `>${label(title, summary)}]`;
  const text = label(title || id, [kind, shortened(summary, LONGEST_SUMMARY)].filter(Boolean).join(" · "));
  if (role === "supervisor") return `[[${text}]]`;
  if (tool) return `(${text})`;
  return kind === "Router" ? `{{${text}}}` : `[${text}]`;
}

/** Nodes go by number, since a step may be named like one of Mermaid's keywords. */
export function toMermaid({ nodes, edges, start, onError }: GraphPicture): string {
  const names = new Map(nodes.map(({ id }, index) => [id, `n${index + 1}`]));
  const held = Map.groupBy(nodes, ({ holder }) => holder);
  const routes = Map.groupBy(edges, ({ from }) => from);
  const links: string[] = [];
  const link = (from: string | undefined, arrow: string, to: string | undefined, text = ""): void => {
    if (from && to) links.push(`${from} ${arrow}${text && `|${label(text)}|`} ${to}`);
  };

  function declare(node: GraphNode): string[] {
    const name = names.get(node.id);
    const own = routes.get(node.id) ?? [];
    if (node.tool)
      link(names.get(node.tool.agent), "-.-", name, node.tool.needsApproval ? "tool, with approval" : "tool");
    if (node.about !== undefined) link(name, "~~~", names.get(node.about));
    for (const first of node.start ?? []) link(name, "-->", names.get(first), "each");
    for (const { to, type, signal } of own)
      link(
        name,
        ARROWS[type],
        to === "END" ? `${name}_end` : names.get(to),
        signal === "default" ? "" : signal,
      );

    const inner = (held.get(node.id) ?? []).flatMap(declare).map((line) => `  ${line}`);
    return [
      `${name}${shapeOf(node)}`,
      // As on the canvas, each step has an END of its own: lines to a shared one would cross the whole picture.
      ...(own.some(({ to }) => to === "END") ? [`${name}_end(["END"])`] : []),
      ...(inner.length > 0
        ? [`subgraph ${name}_steps [${label(node.title || node.id)}]`, ...inner, "end"]
        : []),
    ];
  }

  for (const first of start) link("begin", "-->", names.get(first));
  const shapes = ['begin(["START"])', ...(held.get(undefined) ?? []).flatMap(declare)];
  if (onError !== undefined) {
    shapes.push('failure(["ON ERROR"])');
    link("failure", ARROWS.failure, names.get(onError));
  }
  return `flowchart TD\n${[...shapes, ...links].map((line) => `  ${line}\n`).join("")}`;
}
