import type { Node } from "../../language/graph/graph.ts";
import { findOutward, stepsById, type Workflow } from "../../language/graph/workflow.ts";
import { valueAt } from "../../language/json.ts";
import type { Span } from "../../language/problems.ts";
import type { Document } from "../../language/project/document.ts";
import { derived } from "../../language/remembered.ts";
import { partitionPoint } from "../../language/search.ts";
import { END } from "../../language/steps/definition.ts";
import { offerOf } from "../../language/steps/tools.ts";
import { childrenOf, type Located, locate, type Path } from "../../language/yaml/tree.ts";
import { type GraphNode, SUPERVISOR_ID, toolId } from "../../protocol/outline.ts";
import { portsOf } from "./canvas/ports.ts";
import { contentRange } from "./outline.ts";
import { isNote, offerLabel, stepLabel, supervisorLabel, textOf } from "./picture-labels.ts";

/** A workflow's nodes. A tool step hangs off the first agent that has it; any other agent gets an entry for it. */
export class DrawnNodes {
  readonly nodes: GraphNode[] = [];
  /** The steps whose routes are drawn. */
  readonly flow: Node[] = [];
  private readonly document: Document;
  private readonly undrawn: Set<Node>;
  /** The text of each node that is not an item of `spec.steps`, outer before inner. */
  private readonly inner: (Span & { id: string })[] = [];

  constructor(document: Document, workflow: Workflow) {
    this.document = document;
    this.undrawn = new Set([...stepsById(workflow).values()].filter(({ id }) => id !== END));
    this.addList(workflow);
    // Tools that no drawn agent has, as happens while one is typed.
    for (const node of this.undrawn) this.addStep(node);

    const { supervisor } = workflow.spec;
    if (supervisor === undefined) return;
    const located = this.at(["spec", "supervisor"]);
    const withKey = { ...located, start: (located.key ?? located).start };
    this.add({ ...supervisorLabel(supervisor), id: SUPERVISOR_ID }, withKey);
  }

  /** Finds the innermost of them at an offset. It is asked in file order, so one pass serves all the problems. */
  innerFinder(): (offset: number) => string | undefined {
    const ahead = this.inner.toSorted((one, other) => one.start - other.start).reverse();
    const begun: typeof ahead = [];
    return (offset) => {
      while ((ahead.at(-1)?.start ?? Infinity) <= offset) begun.push(...ahead.splice(-1));
      while ((begun.at(-1)?.end ?? Infinity) < offset) begun.pop();
      return begun.at(-1)?.id;
    };
  }

  private at(path: Path): Located {
    return locate(this.document.yaml.root, path);
  }

  private add(node: Omit<GraphNode, "range">, located: Located): void {
    this.nodes.push({ ...node, range: contentRange(this.document.file, located) });
    if (node.holder !== undefined || node.role === "entry" || node.role === "supervisor")
      this.inner.push({ id: node.id, start: located.start, end: located.end });
  }

  private addList({ nodes }: Workflow): void {
    for (const node of nodes) {
      if (this.undrawn.has(node) && (!node.isAside || isNote(node.step))) this.addStep(node);
    }
  }

  private addStep(node: Node, tool?: GraphNode["tool"]): void {
    const { id, step, body, list, isAside } = node;
    this.undrawn.delete(node);
    if (!isAside) this.flow.push(node);
    const [x, y] = ["x", "y"].map((axis) => valueAt(this.document.value, ["metadata", "layout", id, axis]));
    this.add(
      {
        ...stepLabel(step),
        id,
        group: textOf(step.value.group),
        position: typeof x === "number" && typeof y === "number" ? { x, y } : undefined,
        holder: list.holder?.id,
        start: body?.start.map((first) => first.id),
        tool,
        ports: portsOf(node),
        about: isAside && isNote(step) ? nearestInFlow(node)?.id : undefined,
      },
      this.at(node.path),
    );
    if (body) this.addList(body);
    this.addTools(node);
  }

  /** From the text as it is written, so that tools stay where they are while their agent has an error. */
  private addTools({ id: agent, step, path, list }: Node): void {
    if (!Array.isArray(valueAt(step.value, ["agent", "tools"]))) return;
    for (const located of childrenOf(this.at([...path, "agent", "tools"]))) {
      const entry = located.node.value;
      const target = findOutward(list, textOf(valueAt(entry, ["ref"])) ?? "");
      const offer = offerOf(entry);
      const name = target?.id ?? offer?.id;
      if (name === undefined) continue;
      const tool = { agent, name, needsApproval: Boolean(valueAt(entry, ["approval"])) };
      const id = toolId(agent, name);
      if (target?.isAside && this.undrawn.has(target)) this.addStep(target, tool);
      else if (target) this.add({ ...stepLabel(target.step), role: "entry", title: name, id, tool }, located);
      else if (offer) this.add({ ...offerLabel(offer, entry), id, tool }, located);
    }
  }
}

const flowOf = derived(({ nodes }: Workflow) => nodes.filter(({ isAside }) => !isAside));

/** A remark is written above what it speaks of, or else at the end. */
function nearestInFlow({ list, index }: Node): Node | undefined {
  const flow = flowOf(list);
  return flow[partitionPoint(flow, (node) => node.index <= index)] ?? flow.at(-1);
}
