/**
 * The rules of running, written the slow and obvious way: one step at a time, reachability by search,
 * every scope a copy. It shares no code with the scheduler that it is compared with.
 */
export function runNaively({ steps, start }, outcomeOf) {
  const ids = steps.map(({ id }) => id);
  const targets = (id) =>
    Object.values(steps[ids.indexOf(id)].routes)
      .flat()
      .filter((to) => to !== "END");
  const reach = (from, allowed) => {
    const seen = new Set(from.filter(allowed));
    for (const id of seen) for (const to of targets(id)) if (allowed(to)) seen.add(to);
    return seen;
  };
  const reachable = reach(start, () => true);
  const inbox = new Map(ids.map((id) => [id, new Map()]));
  for (const id of start) inbox.get(id).set("", { value: "input", writes: [] });
  const visits = [];
  const ends = new Map();
  const combined = (arrivals) => arrivals.map(({ value }) => value).join("\n\n");
  const inFileOrder = (arrivals) =>
    [...arrivals].sort(([a], [b]) => ids.indexOf(a) - ids.indexOf(b)).map(([, arrival]) => arrival);

  function visit(id) {
    const arrivals = inFileOrder(inbox.get(id));
    inbox.get(id).clear();
    const succeeded = arrivals.filter(({ failed }) => !failed);
    const previous = combined(succeeded.length > 0 ? succeeded : arrivals.slice(0, 1));
    const seen = [...new Set(arrivals.flatMap(({ writes }) => writes))];
    const number = visits.filter((other) => other.id === id).length + 1;
    visits.push({ id, number, previous, seen });
    const signal = outcomeOf(id, number);
    const failed = signal === "error";
    const write = { id, number, failed, seen };
    const arrival = { failed, value: failed ? previous : `${id}#${number}`, writes: [...seen, write] };
    for (const to of steps[ids.indexOf(id)].routes[signal]) {
      if (to !== "END") inbox.get(to).set(id, arrival);
      else if (!failed) ends.set(id, arrival);
    }
  }

  function round(members, head) {
    const after = (id) => reach(targets(id), (to) => members.includes(to) && to !== head);
    let left = members;
    while (left.length > 0) {
      const groupOf = (id) =>
        left.filter((other) => other === id || (after(id).has(other) && after(other).has(id)));
      const next = left.find((id) =>
        left.every((other) => groupOf(id).includes(other) || !after(other).has(id)),
      );
      const group = groupOf(next);
      if (after(next).has(next)) {
        const isEntered = (id) =>
          start.includes(id) ||
          [...reachable].some((from) => !group.includes(from) && targets(from).includes(id));
        const loopHead = group.find(isEntered);
        do round(group, loopHead);
        while (inbox.get(loopHead).size > 0);
      } else if (inbox.get(next).size > 0) visit(next);
      left = left.filter((id) => !group.includes(id));
    }
  }

  round(ids.filter((id) => reachable.has(id)));
  const skipped = [...reachable].filter((id) => !visits.some((one) => one.id === id));
  return { visits, skipped, output: ends.size > 0 ? combined(inFileOrder(ends)) : null };
}
