/** Workflows of v0 and v1: a list of steps over one shared context. */
import { isObject, own } from "../../json.ts";
import { END } from "../../steps/definition.ts";
import type { Field } from "../field.ts";
import { mockOf, objectOr, prose } from "./agents.ts";
import type { Translator } from "./context.ts";
import { apiCall, knowledge, mcp, modelOp } from "./data-steps.ts";
import { anyOf, literal, ordered, read, withoutParentheses } from "./expression.ts";
import type { Flow, Layer, Routes } from "./flow.ts";
import { ask } from "./human.ts";
import { autonomous, completion } from "./model-steps.ts";
import { findScript, giveScript, python } from "./python.ts";
import { addResult, response } from "./result.ts";
import { fieldList } from "./types.ts";

const ORDERINGS: Record<string, string> = { gt: ">", gte: ">=", lt: "<", lte: "<=" };

function layerIn({ id, key }: Layer): string {
  return key === undefined ? `steps.get(${python(id)})` : `{${python(key)}: steps.get(${python(id)})}`;
}

const functional: Translator = (flow, step, source) => {
  const runner = source.at("runner");
  if (/^Data(?:Search|Ingest)$/.test(runner.text() ?? "")) return knowledge(flow, step, source);
  const { routes: _routes, ...settings } = objectOr(source.take());
  const [, code = ""] = findScript(flow, "nodes", runner.text() ?? "") ?? [];
  Object.assign(step, { kind: "Functional", script: {} });
  const signals = Object.keys(step.routes ?? {});
  flow.merging.set(step, code);
  flow.needingContext.set(step, (layers, args) => {
    const given = Array.from(args ?? [], ([key, name]) => `{${python(key)}: args.get(${python(name)})}`);
    giveScript(flow, step, runner, "run_node", [
      `[${["input", ...layers.map(layerIn), ...given].join(", ")}]`,
      python(settings),
      python(signals),
    ]);
  });
};

const router: Translator = (flow, step, source) => {
  step.kind = "Router";
  if (source.at("match").exists) {
    step.match = { field: read(source.at("match", "field").text() ?? "") };
    return;
  }
  const condition = source.at("condition");
  const [field, value] = [read(condition.at("field").text() ?? ""), condition.at("value").take()];
  const operator = condition.at("operator").text() ?? "eq";
  const isEmpty = `(${field} == nil or ${field} == empty)`;
  const tests: Record<string, string> = {
    eq: `(${field} == ${literal(value)})`,
    neq: `(${field} != ${literal(value)})`,
    in: Array.isArray(value) ? anyOf(field, value.map(literal)) : `(${literal(value)} contains ${field})`,
    contains: `(${field} contains ${literal(value)})`,
    is_empty: isEmpty,
    is_not_empty: `(not ${isEmpty})`,
  };
  const sign = own(ORDERINGS, operator);
  // An operator that tuvl lacks is left for the checker to point at.
  step.when = withoutParentheses(
    sign ? ordered(field, sign, literal(value)) : (own(tests, operator) ?? `${field} ${operator}`),
  );
  const { routes = {} } = step;
  delete routes.default;
  for (const signal of ["true", "false"])
    routes[signal] ??= flow.failing(step, signal, `${step.id} has no route for "${signal}".`);
};

const human: Translator = (flow, step, source, next) => {
  const [ui, auth] = [source.at("ui"), source.at("auth")];
  if (source.at("routes").exists)
    flow.translation.note(
      "changed",
      source.at("routes"),
      "tuvl ignores a human step's routes, and goes on with the next step. So does this.",
    );
  flow.approvers.push(auth.at("required_group"));
  step.kind = "HumanInTheLoop";
  const question = {
    texts: [prose(flow, ui.at("title")), prose(flow, ui.at("instruction"))],
    shown: ui.at("display_context").texts(),
    form: fieldList(source.at("human_feedback").items()),
    user: auth.at("assignee_user").text(),
  };
  flow.keep(ask(flow, step, question, next), source.at("output_key").text() ?? `hitl_${step.id}`);
};

const TRANSLATORS: Record<string, Translator> = {
  functional,
  router,
  apicall: apiCall,
  mcp,
  modelop: modelOp,
  response,
  humanintheloop: human,
};

export function translateSteps(flow: Flow, spec: Field): void {
  const sources = spec.at("steps").items();
  const idOf = (source: Field): string => source.at("id").text() ?? "";
  const tools = new Set(
    sources.flatMap((source) =>
      source
        .at("agent", "tools")
        .items()
        .map((tool) => (isObject(tool.peek) ? tool.peek.ref : tool.peek)),
    ),
  );
  for (const [index, source] of sources.entries()) {
    const id = idOf(source);
    const following = sources.slice(index + 1).find((other) => !tools.has(idOf(other)));
    const next = following ? idOf(following) : END;
    const written = source
      .at("routes")
      .entries()
      .map((route) => [
        route.key.replace(/^(?:True|False)$/, (word) => word.toLowerCase()),
        route.text() ?? END,
      ]);
    const routes: Routes | undefined = tools.has(id) ? undefined : (Object.fromEntries(written) as Routes);
    if (routes) routes.default ??= next;
    const step = flow.add(
      { id, kind: "Functional", description: source.at("description").text(), routes },
      source,
    );
    flow.mockers.set(id, (outputs, signal) => ({ [id]: mockOf(step, outputs, signal) }));
    // The first betas wrote kinds in lower, snake or kebab case.
    const kind = (source.at("kind").text() ?? "Functional").toLowerCase().replaceAll(/[_-]/g, "");
    const translator = own(TRANSLATORS, kind);
    if (kind === "autonomousagent" || source.at("mode").text() === "autonomous")
      autonomous(flow, step, source, sources);
    else if (kind === "agent") completion(flow, step, source);
    else if (translator) translator(flow, step, source, next);
    else Object.assign(step, flow.unsupported(source, "This kind of step"));
  }
  addResult(flow, spec.at("output"));
}
