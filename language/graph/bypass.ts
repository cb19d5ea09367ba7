import { namesWrittenOn } from "./data-flow.ts";
import type { Node, Route } from "./graph.ts";
import type { Plan } from "./plan.ts";

/** The routes to `reader` from the nearest step that can turn away from writing the name. */
export function bypassOf(plan: Plan, name: string, writers: Node[], reader: Node): Route[] | undefined {
  const position = plan.positionOf(reader);
  const leadToWriter = new Set(writers.filter((node) => plan.has(node) && plan.positionOf(node) < position));
  for (const node of leadToWriter) for (const { from } of plan.routesInto(node)) leadToWriter.add(from);

  const onward = new Map<Node, [Route, Node] | undefined>([[reader, undefined]]);
  for (const node of onward.keys()) {
    for (const route of plan.routesInto(node)) {
      if (namesWrittenOn(route).includes(name)) continue;
      if (leadToWriter.has(route.from) && !route.targets.some((target) => leadToWriter.has(target))) {
        const path = [route];
        for (let next = onward.get(node); next; next = onward.get(next[1])) path.push(next[0]);
        return path;
      }
      if (!onward.has(route.from)) onward.set(route.from, [route, node]);
    }
  }
  return undefined;
}
