import { DataFlow, type Visibility } from "./data-flow.ts";
import type { Node } from "./graph.ts";
import { NameSets } from "./name-sets.ts";
import { listsOf, type Workflow } from "./workflow.ts";

/** Which names a step has, wherever it is: in the flow, inline in another step, or called as a tool. */
export class Visibilities {
  private readonly flows: Map<Workflow, DataFlow | undefined>;
  private readonly asking = new Set<Node>();

  constructor(root: Workflow, names: string[]) {
    const sets = new NameSets(names);
    this.flows = new Map(
      listsOf(root).map((list) => [list, list.sound ? new DataFlow(list, sets) : undefined]),
    );
  }

  flowAround(node: Node): DataFlow | undefined {
    return this.flows.get(node.list);
  }

  /** Undefined where nothing can be said: the step is never reached, or the routes have errors. */
  at(name: string, node: Node): Visibility | undefined {
    if (node.isAside) return this.forTool(name, node);
    const own = this.flowAround(node)?.visibility(name, node);
    const { holder } = node.list;
    if (!holder || own === undefined || own === "always") return own;
    const outer = this.at(name, holder);
    return outer === "never" ? own : outer;
  }

  /** A tool has the names of the agent that calls it. */
  private forTool(name: string, tool: Node): Visibility | undefined {
    if (this.asking.has(tool)) return undefined;
    this.asking.add(tool);
    const seen = new Set(tool.callers.map(({ agent }) => this.at(name, agent)));
    this.asking.delete(tool);
    return seen.size > 1 ? (seen.has(undefined) ? undefined : "sometimes") : [...seen][0];
  }
}
