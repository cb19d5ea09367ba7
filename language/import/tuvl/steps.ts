/** Workflows of v0 and v1: a list of steps over one shared context. */
import { isObject, type Json, own } from "../../json.ts";
import { jsonSchema } from "../../schema/json-schema.ts";
import { END } from "../../steps/definition.ts";
import type { Field } from "../field.ts";
import {
  answerText,
  filesOf,
  guard,
  LENIENT_JSON,
  mockOf,
  namers,
  objectOr,
  prose,
  retryOf,
} from "./agents.ts";
import { anyOf, literal, ordered, printed, read, withoutParentheses } from "./expression.ts";
import { type Body, type Flow, type Layer, nameFor, type Routes, type Step, type ToolEntry } from "./flow.ts";
import { httpCall, mcpConnection } from "./http.ts";
import { ask } from "./human.ts";
import { findScript, giveScript, python } from "./python.ts";
import { mcpSpec, modelNamed, unlessEmpty } from "./resources.ts";
import { fieldList } from "./types.ts";

/** Fills in a step that has its id and its routes. `next` is the step after it in the list. */
type Translator = (flow: Flow, step: Step, source: Field, next: string) => void;

const ORDERINGS: Record<string, string> = { gt: ">", gte: ">=", lt: "<", lte: "<=" };
const RESPONSE = "response";

/** A test's stub gives the context's keys, of which this step's result is one. */
function keepAs(
  flow: Flow,
  step: Step,
  key: string,
  namer = step,
  asResult = (value?: Json): Json | undefined => value,
): void {
  flow.keep(namer, key);
  flow.mockers.set(step.id, (outputs, signal) => ({
    [step.id]: mockOf(step, asResult(own(outputs, key)), signal),
  }));
}

/** tuvl shows a model the whole context. */
function attachContext(flow: Flow, step: Step): void {
  flow.needingContext.set(step, (layers) => {
    const names = layers.map(({ id, key }) => read(key ?? `steps.${id}`));
    Object.assign(step.agent as object, { context_injection: ["input", ...new Set(names)] });
  });
}

function agentSettings(flow: Flow, agent: Field): object {
  const retry = agent.at("retry");
  return {
    skills: filesOf(flow, agent.at("skills")),
    context_injection: unlessEmpty(agent.at("context_injection").texts().map(read)),
    temperature: agent.at("temperature").number(),
    max_tokens: agent.at("max_tokens").number(),
    timeout: agent.at("timeout").number(),
    retry: retryOf(retry, retry.at("on").texts(), 1),
  };
}

function completion(flow: Flow, step: Step, source: Field): void {
  const agent = source.at("agent");
  const outcome = agent.at("outcome").exists ? agent.at("outcome") : agent.at("output");
  const [format = "json", outcomes] = [outcome.at("format").text(), outcome.at("enum").texts()];
  const map = Object.fromEntries(
    outcome
      .at("map")
      .entries()
      .map((entry) => [entry.key, entry.text() ?? ""]),
  );
  const write = outcome.at("write").text() ?? outcome.at("output_key").text();
  const signalFrom = outcomes.length > 0 ? "outcome" : outcome.at("signal_from").text();
  const isJson = format === "json" || signalFrom !== undefined;
  const [system, prompt] = [prose(flow, agent.at("system")), prose(flow, agent.at("prompt"))];
  if (
    outcomes.length > 0 ||
    ((format === "signal" || signalFrom !== undefined) && !source.at("routes", "default").exists)
  )
    delete step.routes?.default;
  Object.assign(step, {
    kind: "Agent",
    agent: {
      model: modelNamed(agent.at("model"), flow.translation),
      system,
      prompt,
      output:
        format === "text" && !isJson
          ? undefined
          : { format: isJson ? "json" : format, signal_from: signalFrom },
      ...agentSettings(flow, agent),
    },
  });
  if (isJson) attachContext(flow, step);
  const named = namers(flow, step, guard(flow, step, agent.at("guardrails"), ["{{ input }}", prompt ?? ""]));
  for (const namer of named) {
    if (!isJson) keepAs(flow, step, map.response ?? write ?? `${step.id}_result`, namer);
    else {
      if (write !== undefined) flow.keep(namer, write);
      namer.output_map = unlessEmpty(
        Object.fromEntries(Object.entries(map).map(([field, key]) => [field, nameFor(key)])),
      );
      flow.merging.set(namer, `${system ?? ""}\n${prompt ?? ""}`);
    }
  }
  if (!isJson) return;
  flow.translation.note(
    "changed",
    source,
    `The reply of \`${step.id}\` writes only the names under \`output_map\`, not every field that it has.`,
  );
  flow.mockers.set(step.id, (outputs, signal) => {
    const renamed = Object.entries(map)
      .filter(([, key]) => key in outputs)
      .map(([field, key]) => [field, outputs[key]]);
    const result = { ...objectOr(own(outputs, write ?? "")), ...outputs, ...Object.fromEntries(renamed) };
    return { [step.id]: mockOf(step, result as Json, signal) };
  });
}

function autonomous(flow: Flow, step: Step, source: Field, siblings: Field[]): void {
  const agent = source.at("agent");
  const outcome = agent.at("outcome");
  const outcomes = outcome.at("enum").texts();
  const key = outcome.at("write").text() ?? outcome.at("output_key").text() ?? `${step.id}_result`;
  const tools = agent
    .at("tools")
    .items()
    .map((tool) => {
      const ref = tool.at("ref").text() ?? tool.text();
      const isDescribed = siblings.some(
        (sibling) => sibling.at("id").peek === ref && sibling.at("description").exists,
      );
      const description = tool.at("description").text();
      const entry: ToolEntry = {
        ref,
        // From v1 on, the step's own description wins.
        description: source.at("mode").exists && isDescribed ? undefined : description,
        parameters: jsonSchema.safeParse(tool.at("parameters").peek).success
          ? (tool.at("parameters").take() as ToolEntry["parameters"])
          : undefined,
        writes_context: tool.at("writes_context").flag() || undefined,
      };
      flow.tools.push({ agent: step, entry, place: tool });
      return entry;
    });
  if (outcomes.length > 0) delete step.routes?.default;
  const ending = { enum: unlessEmpty(outcomes), output_key: flow.freeId(`${step.id}_answer`) };
  Object.assign(step, {
    kind: "AutonomousAgent",
    agent: {
      model: modelNamed(agent.at("model"), flow.translation),
      steering:
        prose(flow, agent.at("steering")) ??
        prose(flow, agent.at("goal")) ??
        "Complete the task with your tools.",
      steering_files: filesOf(flow, agent.at("steering_files")),
      tools: unlessEmpty(tools),
      // The answer has a name of its own here, which must not be the one that guardrails keep it from.
      outcome: key === `${step.id}_result` ? ending : ending.enum && { enum: ending.enum },
      max_iterations: agent.at("max_iterations").number(),
      token_budget: agent.at("token_budget").number(),
      ...agentSettings(flow, agent),
    },
  });
  attachContext(flow, step);
  const readsFields = new RegExp(`["\\s{]${key.replaceAll(/\W/g, ".")}\\.\\w`).test(
    JSON.stringify(siblings.map(({ peek }) => peek)),
  );
  const guarded = guard(flow, step, agent.at("guardrails"), "{{ input }}");
  for (const namer of namers(flow, step, guarded, readsFields ? LENIENT_JSON : undefined))
    keepAs(flow, step, key, namer, answerText);
  if (!readsFields)
    flow.translation.note("changed", outcome, `\`${key}\` is always text. An answer in JSON is not parsed.`);
}

function knowledge(flow: Flow, step: Step, source: Field): void {
  const { expressions, translation } = flow;
  const collection = source.at("collection").text();
  const isSearch = source.at("runner").text() === "DataSearch";
  if (
    source.at("scope").text() === "instance" ||
    unlessEmpty(objectOr(source.at("metadata_filter").take()))
  ) {
    Object.assign(step, flow.unsupported(source, "Limiting a collection by `scope` or `metadata_filter`"));
    source.take();
  } else if (isSearch) {
    const search = {
      knowledge: collection,
      query: expressions.text(source.at("query")),
      limit: source.at("top_k").number(),
      format: "list",
    };
    Object.assign(step, { kind: "Search", search });
    translation.note(
      "changed",
      source,
      "A passage has `text`, `source` and `score`, in place of `content`, `metadata` and `score`.",
    );
  } else {
    // A source's name replaces what was ingested under it, where tuvl always adds.
    const title = expressions.text(source.at("metadata", "title")) || step.id;
    const ingest = {
      knowledge: collection,
      source: `${title} ({{ run.id }})`,
      text: expressions.text(source.at("document")),
    };
    Object.assign(step, { kind: "Ingest", ingest });
  }
  if (isSearch) keepAs(flow, step, source.at("output_key").text() ?? `${step.id}_result`);
}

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

/** Names the answer of a web API or an MCP server, and the parts of it under `extract`. */
function nameAnswer(flow: Flow, step: Step, response: Field): void {
  const key = response.at("output_key").text() ?? `${step.id}_result`;
  keepAs(flow, step, key);
  const parts = response
    .at("extract")
    .items()
    .map((part) => [part.at("as").text() ?? "", part.at("path").text() ?? ""] as const);
  if (parts.length === 0) return;
  if (!step.routes) {
    step.output_map = Object.fromEntries(parts.map(([name, path]) => [path, nameFor(name)]));
    return;
  }
  const template = Object.fromEntries(parts.map(([name, path]) => [name, printed(`${key}.${path}`)]));
  const output_map = Object.fromEntries(parts.map(([name]) => [name, nameFor(name)]));
  const followers = flow.follow(step, "fields", (next) => ({
    kind: "Template",
    template,
    output_map,
    routes: { default: next },
  }));
  flow.mockers.set(step.id, (outputs, signal) => ({
    [step.id]: mockOf(step, own(outputs, key) ?? {}, signal),
    ...Object.fromEntries(
      parts.some(([name]) => name in outputs) ? followers.map(({ id }) => [id, { result: outputs }]) : [],
    ),
  }));
}

const apiCall: Translator = (flow, step, source) => {
  Object.assign(
    step,
    httpCall(flow, step.id, source.at("http"), { timeout: source.at("http", "timeout").number() ?? 30 }),
  );
  nameAnswer(flow, step, source.at("response"));
};

const mcp: Translator = (flow, step, source) => {
  const call = source.at("mcp");
  const connection = call.at("server").exists
    ? mcpConnection(flow, call.at("server"))
    : flow.connection(step.id, mcpSpec(call, step.id, flow.translation));
  Object.assign(step, {
    kind: "MCP",
    mcp: {
      connection,
      tool: call.at("tool").text(),
      arguments: flow.expressions.value(call.at("arguments")),
      timeout: call.at("timeout").number() ?? 30,
    },
  });
  nameAnswer(flow, step, source.at("response"));
};

const modelOp: Translator = (flow, step, source) => {
  const operation = source.at("operation").text();
  const values = Object.fromEntries(
    ["record_id", "payload", "filters"].map((key) => [key, flow.expressions.value(source.at(key))]),
  );
  const limit = source.at("limit").number() ?? 100;
  Object.assign(step, {
    kind: "ModelOp",
    record: {
      model: source.at("model").text(),
      operation,
      ...values,
      limit: operation === "list" ? limit : undefined,
    },
  });
  keepAs(flow, step, source.at("output").text() ?? `${step.id}_result`);
};

const response: Translator = (flow, step, source) => {
  const key = source.at("source").text();
  const value =
    key === undefined
      ? Object.fromEntries(
          source
            .at("mapping")
            .entries()
            .map((entry) => [entry.key, printed(entry.text() ?? "")]),
        )
      : printed(key);
  if (step.routes?.default === END)
    Object.assign(step, { kind: "Response", response: value, routes: undefined });
  else {
    // In tuvl the run goes on.
    Object.assign(step, { kind: "Template", template: value });
    flow.keep(step, `_${RESPONSE}`);
  }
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

/** What a path that ends without a Response gives: an earlier response, else `spec.output`, else the context. */
function addResult(flow: Flow, output: Field): void {
  const ending = flow.steps.flatMap(({ routes = {} }) =>
    Object.keys(routes)
      .filter((signal) => routes[signal] === END)
      .map((signal) => ({ routes, signal })),
  );
  const key = output.text();
  if (ending.length === 0) return;
  const step = flow.add({ id: flow.freeId("result"), kind: "Response" }, output);
  for (const { routes, signal } of ending) routes[signal] = step.id;
  if (key !== undefined) step.response = printed(key);
  flow.needingContext.set(step, (layers) => {
    const isResponse = (layer: Layer): boolean => layer.key === `_${RESPONSE}`;
    if (key !== undefined && !layers.some(isResponse)) return;
    const spread = ({ id, key: name }: Layer): string => {
      const result = `steps[${JSON.stringify(id)}]`;
      return name === undefined
        ? `...${result}`
        : `...(${result} !== undefined && { ${JSON.stringify(name)}: ${result} })`;
    };
    const parts = ["...input", ...layers.filter((layer) => !isResponse(layer)).map(spread)].map(
      (part) => `  ${part},\n`,
    );
    const values = [
      ...layers
        .filter(isResponse)
        .map(({ id }) => `steps[${JSON.stringify(id)}]`)
        .reverse(),
      `{\n${parts.join("")}}${key === undefined ? "" : `[${JSON.stringify(key)}]`}`,
    ];
    const script = { language: "javascript", code: `return ${values.join(" ?? ")};\n` };
    Object.assign(step, {
      kind: "Functional",
      response: undefined,
      script,
      routes: { default: END },
    } satisfies Body);
  });
}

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
