/** What a gesture on the picture means for the workflow. */
import type { Port, WorkflowEdit } from "../../../protocol/canvas.ts";
import type { GraphNode, GraphPicture } from "../../../protocol/outline.ts";
import type { Diagram, Shape } from "../diagram.ts";

export function isStep({ role }: GraphNode): boolean {
  return role === undefined || role === "note";
}

/** Tools, inline steps and the supervisor go where their owner goes. */
export function isMovable(shape: Shape): boolean {
  return shape.type === "step" && isStep(shape.step) && shape.within === undefined && !shape.step.tool;
}

export function nodesIn({ shapes }: Diagram, selection: ReadonlySet<string>): GraphNode[] {
  return shapes.flatMap((shape) => (shape.type === "step" && selection.has(shape.id) ? shape.step : []));
}

function destinations({ edges }: GraphPicture, step: string, signal: string): string[] {
  return edges.filter((edge) => edge.from === step && edge.signal === signal).map(({ to }) => to);
}

/** A second line from a port runs beside the first. */
export function connection(picture: GraphPicture, { step, signal }: Port, target: Shape): WorkflowEdit[] {
  if (target.type === "end" && signal !== undefined) return [{ type: "route", step, signal, to: ["END"] }];
  if (target.type !== "step" || target.step.role !== undefined) return [];
  const { id } = target.step;
  if (signal === undefined) return id === step ? [] : [{ type: "addTool", agent: step, step: id }];
  const others = destinations(picture, step, signal).filter((to) => to !== "END" && to !== id);
  return [{ type: "route", step, signal, to: [...others, id] }];
}

/** Where a step that is added after this one goes: on a signal that leads nowhere yet, or else on the first. */
export function nextPort(picture: GraphPicture, { id, ports = [] }: GraphNode): Port | undefined {
  const signals = ports.flatMap(({ signal, isFailure }) => (isFailure ? [] : (signal ?? [])));
  const signal =
    signals.find((one) => destinations(picture, id, one).every((to) => to === "END")) ?? signals[0];
  return signal === undefined ? undefined : { step: id, signal };
}

export function deletion(
  picture: GraphPicture,
  diagram: Diagram,
  selection: ReadonlySet<string>,
): WorkflowEdit[] {
  const nodes = nodesIn(diagram, selection);
  const steps = nodes.filter(isStep).map(({ id }) => id);
  const links = diagram.links.filter(({ id }) => selection.has(id));
  const toolShapes = new Set(links.filter(({ type }) => type === "tool").map(({ target }) => target));
  const tools = [...nodes.filter(({ role }) => role === "entry"), ...nodesIn(diagram, toolShapes)];
  const cut = links.flatMap(({ from, to = "END", signals }) =>
    from === undefined ? [] : signals.map((signal) => ({ step: from, signal, to })),
  );
  const edits: WorkflowEdit[] = [];
  for (const lines of Map.groupBy(cut, ({ step, signal }) => `${step} ${signal}`).values()) {
    const { step, signal } = lines[0] as (typeof cut)[number];
    const before = destinations(picture, step, signal);
    const to = before.filter((target) => !lines.some((line) => line.to === target));
    // Only a path's end is there by itself, and cannot be cut.
    if (signal !== "default" || before.join() !== "END") edits.push({ type: "route", step, signal, to });
  }
  for (const { tool } of tools)
    if (tool) edits.push({ type: "removeTool", agent: tool.agent, tool: tool.name });
  if (links.some(({ source }) => source === "on-error"))
    edits.push({ type: "set", path: ["spec", "on_error"] });
  if (nodes.some(({ role }) => role === "supervisor"))
    edits.push({ type: "set", path: ["spec", "supervisor"] });
  return steps.length > 0 ? [...edits, { type: "delete", steps }] : edits;
}
