/** The v2 engines that run several things at once: `map` and `parallel`. */
import type { Json } from "../../json.ts";
import { END } from "../../steps/definition.ts";
import type { Field } from "../field.ts";
import { objectOr } from "./agents.ts";
import { type Contract, type Engine, nameResult } from "./contract.ts";
import { read } from "./expression.ts";
import type { Flow, Routes, Step } from "./flow.ts";

type AddAgent = (flow: Flow, source: Field, routes: Routes, siblings: Field[]) => Step;

/** Takes the `partial` route, if there is one, when the condition holds after these steps. */
function routePartial(flow: Flow, lasts: Step[], partial: Routes[string] | undefined, when: string): void {
  for (const last of partial === undefined ? [] : lasts)
    flow.follow(last, "partial", (next) => ({
      kind: "Router",
      when,
      routes: { true: partial ?? END, false: next },
    }));
}

export const map: Engine = (flow, step, { source, block, outputs }) => {
  const { partial, ...routes } = step.routes ?? {};
  const collects = block.at("on_error").text() === "collect";
  // Each write in the child needs leave of its own.
  source.at("effect").take();
  const input = {
    [block.at("as").text() ?? "item"]: "{{ item }}",
    ...objectOr(flow.expressions.value(block.at("with"))),
  };
  const over = block.at("over");
  Object.assign(step, {
    kind: "Map",
    map: {
      over: over.text()?.includes("{{")
        ? flow.expressions.text(over)
        : `{{ ${flow.expressions.expression(over)} }}`,
      steps: [
        {
          id: flow.freeId(`${step.id}_item`),
          kind: "Subflow",
          subflow: { workflow: block.at("workflow").text(), input },
        },
      ],
      concurrency: block.at("concurrency").number(),
      max_items: block.at("max_items").number() ?? 100,
      on_error: collects ? "collect" : undefined,
    },
    routes: step.routes && routes,
  });
  if (!collects || !step.routes) return nameResult(flow, step, [step], outputs);
  const results = flow.follow(step, "results", (next) => ({
    kind: "Template",
    template: '{{ previous | map: "result" }}',
    routes: { default: next },
  }));
  const collected = (values?: Json): Json =>
    (Array.isArray(values) ? values : []).map((result) => ({ ok: result !== null, result }));
  nameResult(flow, step, results, outputs, collected);
  const mocker = flow.mockers.get(step.id);
  flow.mockers.set(
    step.id,
    (given, signal) => mocker?.(given, signal === "partial" ? "default" : signal) ?? {},
  );
  if (partial !== routes.default)
    routePartial(flow, results, partial, `(steps.${step.id} | map: "ok") contains false`);
};

/** `addBranch` translates one of its agents. */
export function parallel(flow: Flow, step: Step, { block }: Contract, addBranch: AddAgent): void {
  const { partial, ...routes } = step.routes ?? {};
  const collects = block.at("on_error").text() === "collect";
  const join = flow.freeId(`${step.id}_join`);
  const sources = block.at("branches").items();
  const branches = sources.map((branch) => addBranch(flow, branch, { default: join, error: join }, sources));
  for (const { id } of branches) flow.branches.add(id);
  for (const branch of sources) branch.at("routes").take();
  Object.assign(step, {
    kind: "Template",
    template: "{{ previous }}",
    routes: { default: branches.map(({ id }) => id) },
  });
  const joining = flow.add({ id: join, kind: "Join", routes: { ...routes } }, block);
  const failed = branches.map(({ id }) => `${read(`steps.${id}`)} == nil`).join(" or ");
  routePartial(
    flow,
    [joining],
    collects ? partial : (routes.error ?? flow.failing(joining, "failed", `A branch of ${step.id} failed.`)),
    failed,
  );
  flow.mockers.set(step.id, (given, signal) =>
    Object.assign(
      {},
      ...branches.map(({ id }) => flow.mockers.get(id)?.(given, signal === "partial" ? "default" : signal)),
    ),
  );
}
