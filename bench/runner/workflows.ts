export type Shape = "chain" | "fan-out" | "loop";

function stepsOf(shape: Shape, size: number): object[] {
  const ids = Array.from({ length: size }, (_, index) => `step_${index}`);
  const addOne = (id: string, routes?: object): object => ({
    id,
    kind: "Template",
    template: "{{ previous | plus: 1 }}",
    routes,
  });
  if (shape === "chain") return ids.map((id) => addOne(id));
  if (shape === "loop") {
    return [
      addOne("add"),
      { id: "again", kind: "Router", when: `previous < ${size}`, routes: { true: "add", false: "END" } },
    ];
  }
  return [
    { id: "split", kind: "Template", template: "{{ input }}", routes: { default: ids } },
    ...ids.map((id) => addOne(id, { default: "gather" })),
    { id: "gather", kind: "Join" },
    { id: "count", kind: "Response", response: "{{ previous.size }}" },
  ];
}

/** Each shape turns 0 into its size. */
export function workflowOf(shape: Shape, size: number): string {
  const steps = stepsOf(shape, size).map((step) => `    - ${JSON.stringify(step)}\n`);
  return `kind: Workflow\nmetadata: { name: bench }\nspec:\n  limits: { max_steps: ${2 * size + 3} }\n  steps:\n${steps.join("")}`;
}
