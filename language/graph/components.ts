/** Strongly connected components, each before those that it leads to. Tarjan's method, without recursion. */
export function components<T>(vertices: readonly T[], successorsOf: (vertex: T) => T[]): T[][] {
  interface Visit {
    vertex: T;
    order: number;
    low: number;
    open: boolean;
    successors: T[];
  }
  const visits = new Map<T, Visit>();
  const unfinished: Visit[] = [];
  const trail: Visit[] = [];
  const found: T[][] = [];
  const enter = (vertex: T): void => {
    const visit = {
      vertex,
      order: visits.size,
      low: visits.size,
      open: true,
      successors: successorsOf(vertex),
    };
    visits.set(vertex, visit);
    unfinished.push(visit);
    trail.push(visit);
  };

  // Going backwards here and through the successors keeps unrelated vertices in their given order.
  for (const root of vertices.toReversed()) {
    if (!visits.has(root)) enter(root);
    for (let visit = trail.at(-1); visit; visit = trail.at(-1)) {
      const next = visit.successors.pop();
      if (next !== undefined) {
        const seen = visits.get(next);
        if (!seen) enter(next);
        else if (seen.open) visit.low = Math.min(visit.low, seen.order);
        continue;
      }
      trail.pop();
      const parent = trail.at(-1);
      if (parent) parent.low = Math.min(parent.low, visit.low);
      if (visit.low !== visit.order) continue;
      const members = unfinished.splice(unfinished.lastIndexOf(visit));
      for (const member of members) member.open = false;
      found.push(members.map((member) => member.vertex));
    }
  }
  return found.reverse();
}
