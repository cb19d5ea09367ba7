import type { EventOf, RunEvent } from "../../protocol/events.ts";
import type { RunState, VisitState } from "../../protocol/run-state.ts";

/** A visit, one item or round of one, or something that an agent was told. */
export interface Branch {
  key: string;
  label: string;
  visit?: VisitState;
  control?: EventOf<"agent.controlled">;
  children: Branch[];
}

/** What the steps that repeat call each time round. */
export const REPEATS = new Map([
  ["Map", "item"],
  ["Loop", "round"],
]);

/** A run's visits, each under the one that it is nested in. Each event costs constant time. */
export class VisitTree {
  readonly roots: Branch[] = [];
  private readonly byKey = new Map<string, Branch>();

  apply(event: RunEvent, { visits }: RunState): void {
    if (event.type === "agent.controlled") {
      const siblings = this.byKey.get(event.key)?.children ?? [];
      this.add(siblings, { key: `${event.key}#${siblings.length}`, label: event.action, control: event });
    } else if (event.type === "step.started") {
      const { key, parent } = event;
      const label = key.slice(key.lastIndexOf("/") + 1);
      this.add(this.siblingsOf(key, this.byKey.get(parent ?? "")), { key, label, visit: visits.get(key) });
    }
  }

  private siblingsOf(key: string, parent: Branch | undefined): Branch[] {
    if (!parent) return this.roots;
    const repeat = REPEATS.get(parent.visit?.kind ?? "");
    if (repeat === undefined) return parent.children;
    const [slot] = key.slice(parent.key.length + 1).split("/");
    const group = { key: `${parent.key}/${slot}/`, label: `${repeat} ${slot}` };
    return (this.byKey.get(group.key) ?? this.add(parent.children, group)).children;
  }

  private add(siblings: Branch[], fields: Omit<Branch, "children">): Branch {
    const branch = { ...fields, children: [] };
    siblings.push(branch);
    this.byKey.set(branch.key, branch);
    return branch;
  }
}
