/** Workflows of v2: typed agents, joined only by their routes, and named ends. */
import { own } from "../../json.ts";
import { END } from "../../steps/definition.ts";
import type { Field } from "../field.ts";
import { mockOf } from "./agents.ts";
import { code, pending } from "./code-engines.ts";
import { contractOf, type Engine, keysOf } from "./contract.ts";
import { map, parallel } from "./fan-out-engines.ts";
import { type Flow, namesFor, type Routes, type Step } from "./flow.ts";
import { ask } from "./human.ts";
import { decide, llm, loop } from "./model-engines.ts";
import { tool } from "./tool-engine.ts";
import { objectOf, seconds } from "./types.ts";

const human: Engine = (flow, step, { block, outputs }) => {
  const { expired, error: _error, ...routes } = step.routes ?? {};
  const fields = Object.entries(outputs.properties).map(
    ([key, schema]): Parameters<typeof objectOf>[0][number] => {
      const [title, description] = ["label", "help"].map((part) => block.at("form", key, part).text());
      return [
        key,
        { ...schema, ...(title && { title }), ...(description && { description }) },
        outputs.required?.includes(key) === true,
      ];
    },
  );
  flow.approvers.push(block.at("required_group"));
  step.kind = "HumanInTheLoop";
  const question = {
    texts: ["title", "instruction"].map((key) => flow.expressions.text(block.at(key))),
    shown: block.at("show").texts(),
    form: objectOf(fields),
    timeout: seconds(block.at("expires")),
    user: block.at("assignee").text(),
  };
  const answer = ask(flow, step, question, routes.default ?? END, expired);
  answer.output_map = namesFor(keysOf(outputs));
  const field = block.at("route_on").text();
  if (field !== undefined)
    flow.follow(answer, "route", () => ({ kind: "Router", match: { field: `previous.${field}` }, routes }));
};

const ENGINES: Record<string, Engine> = { pending, code, tool, llm, decide, human, map };

function addAgent(flow: Flow, source: Field, routes: Routes | undefined, siblings: Field[]): Step {
  const id = source.at("id").text() ?? "";
  const step = flow.add(
    { id, kind: "Functional", description: source.at("description").text(), routes },
    source,
  );
  const contract = contractOf(source);
  for (const [key, { type }] of Object.entries(contract.inputs.properties))
    if (type === "string") flow.expressions.texts.add(key);
  flow.mockers.set(id, (given, signal) => ({ [id]: mockOf(step, given, signal) }));
  const name = source.at("engine").text() ?? "";
  const engine = own(ENGINES, name);
  if (name === "loop") loop(flow, step, contract, siblings);
  else if (name === "parallel") parallel(flow, step, contract, addAgent);
  else if (engine) engine(flow, step, contract);
  else Object.assign(step, flow.unsupported(source, "This engine"));
  if (source.at("compensate").take() !== undefined)
    flow.translation.note(
      "todo",
      source.at("compensate"),
      "Nothing is rolled back here. Route to the compensating step where the run fails.",
    );
  return step;
}

export function translateAgents(flow: Flow, spec: Field): void {
  const sources = spec.at("agents").items();
  const endFor = (name: string): Step => {
    const step = flow.ends.get(name) ?? {
      id: flow.freeId(name === "default" ? "done" : name),
      kind: "Response",
    };
    flow.ends.set(name, step);
    return step;
  };
  const tools = new Set(
    sources.flatMap((source) =>
      source
        .at("loop", "tools")
        .items()
        .map((one) => one.at("agent").peek),
    ),
  );
  for (const source of sources) {
    const routes = source
      .at("routes")
      .entries()
      .map((route) => [route.key, route.text() ?? END] as const);
    const isTool = tools.has(source.at("id").peek);
    const targetOf = (target: string): string =>
      /^END(?:\.|$)/.test(target) ? endFor(target.slice("END.".length) || "default").id : target;
    addAgent(
      flow,
      source,
      isTool ? undefined : Object.fromEntries(routes.map(([signal, target]) => [signal, targetOf(target)])),
      sources,
    );
  }
  for (const [name, step] of flow.ends) {
    const end = spec.at("outputs", name);
    end.at("type").take();
    step.response = flow.expressions.value(end.at("body")) ?? {};
    if ((end.at("status").number() ?? 200) >= 400) step.status = "failed";
    if (end.at("rollback").flag())
      flow.translation.note("todo", end, "`rollback` has no counterpart: what the run has written stays.");
    flow.add(step, end);
  }
}
