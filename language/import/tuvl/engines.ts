/** Workflows of v2: typed agents, joined only by their routes, and named ends. */
import { type Json, own } from "../../json.ts";
import { END } from "../../steps/definition.ts";
import type { Field } from "../field.ts";
import { mockOf, objectOr } from "./agents.ts";
import {
  callSettings,
  contractOf,
  type Engine,
  keysOf,
  nameFields,
  nameResult,
  valuesOf,
} from "./contract.ts";
import { read } from "./expression.ts";
import { type Body, chosenIn, type Flow, namesFor, type Routes, type Step } from "./flow.ts";
import { httpCall, mcpConnection } from "./http.ts";
import { ask } from "./human.ts";
import { decide, llm, loop } from "./model-engines.ts";
import { giveScript, python } from "./python.ts";
import { translateRecords } from "./records.ts";
import { objectOf, seconds } from "./types.ts";

const pending: Engine = (flow, step, { source, outputs }) => {
  flow.translation.note(
    "todo",
    source,
    `\`${step.id}\` is pending. It gives nulls, and takes its first route.`,
  );
  const result = JSON.stringify(Object.fromEntries(keysOf(outputs).map((key) => [key, null])));
  const code = `signal(${JSON.stringify(chosenIn(step.routes)[0] ?? "default")});\nreturn ${result};\n`;
  step.script = { language: "javascript", code };
  nameFields(flow, [step], outputs);
};

const code: Engine = (flow, step, contract) => {
  const { source, block, inputs, outputs } = contract;
  const { expressions } = flow;
  const settings = objectOr(block.at("with").take());
  const run = block.at("run").text() ?? "";
  const setting = (key: string): Json | undefined =>
    expressions.value(block.at("with", key)) ?? own(valuesOf(inputs), key);
  const isLimited =
    settings.filter !== undefined ||
    settings.metadata_filter !== undefined ||
    (settings.scope ?? "global") !== "global";
  if (run.startsWith("tuvl.")) {
    source.at("effect").take();
    const knowledge = settings.collection;
    const bodies: Record<string, Body> = {
      "tuvl.data_search": {
        kind: "Search",
        search: { knowledge, query: setting("query"), limit: settings.top_k, format: "list" },
      },
      "tuvl.data_ingest": {
        kind: "Ingest",
        ingest: {
          knowledge,
          source: `${step.id} ({{ run.id }})`,
          text: setting("document") ?? setting("content"),
        },
      },
    };
    const body = isLimited ? undefined : own(bodies, run);
    if (body)
      flow.translation.note("changed", block, "A passage has `text`, `source` and `score`, and no metadata.");
    Object.assign(step, body ?? flow.unsupported(block, `\`${run}\`, as it is used,`));
    nameResult(flow, step, [step], outputs);
    return;
  }
  step.script = {};
  if (source.at("effect").text() !== "read") step.effect = "write";
  nameFields(flow, [step], outputs);
  const template = { inputs: valuesOf(inputs), params: expressions.value(block.at("with")) ?? {} };
  const isPrepared = step.routes !== undefined && JSON.stringify(template).includes("{{");
  if (isPrepared)
    flow.precede(step, "input", (next) => ({ kind: "Template", template, routes: { default: next } }));
  else if (JSON.stringify(settings).includes("{{"))
    flow.translation.note(
      "todo",
      block.at("with"),
      "In a tool, the templates of `with` are passed as they are written.",
    );
  const timeout = seconds(source.at("budget", "timeout"));
  flow.needingContext.set(step, (_layers, args) => {
    const given = Array.from(args ?? [], ([key, name]) => `${python(key)}: args.get(${python(name)})`);
    const values = isPrepared
      ? ["previous.inputs, previous.params"]
      : [`{${given.join(", ")}}`, python(settings)];
    giveScript(flow, step, block.at("run"), "run_agent", values);
    Object.assign(step.script as object, { timeout });
  });
};

const http: Engine = (flow, step, contract) => {
  const { block, outputs } = contract;
  Object.assign(step, httpCall(flow, step.id, block, callSettings(contract)));
  if (block.at("idempotency").text() === "auto") step.idempotent = true;
  flow.translation.drop(block.at("expect"), "any status below 300 counts as a success.");
  const statuses = Object.keys(step.routes ?? {}).filter((signal) => signal.startsWith("http_"));
  flow.sortFailures(
    step,
    Object.fromEntries(
      statuses.map((signal) => [
        signal,
        `error.message contains " answered ${signal.slice("http_".length)} "`,
      ]),
    ),
  );
  if (!block.at("map").exists || !step.routes) return nameResult(flow, step, [step], outputs);
  const template = Object.fromEntries(
    block
      .at("map")
      .entries()
      .map((entry) => {
        const [, path] = /^(?:\{\{\s*)?response\.body(.*?)(?:\s*\}\})?$/.exec(entry.text() ?? "") ?? [];
        if (path === undefined)
          flow.translation.note(
            "todo",
            entry,
            `Only an answer's body can be read here, so \`${entry.key}\` is null.`,
          );
        return [entry.key, path === undefined ? null : `{{ previous${path} | optional }}`];
      }),
  );
  const followers = flow.follow(step, "fields", (next) => ({
    kind: "Template",
    template,
    routes: { default: next },
  }));
  nameFields(flow, followers, outputs);
  flow.mockers.set(step.id, (given, signal) => ({
    [step.id]: mockOf(step, {}, signal),
    ...Object.fromEntries(followers.map(({ id }) => [id, { result: given }])),
  }));
};

const storage: Engine = (flow, step, contract) => {
  const { block, outputs } = contract;
  const [store = "files", operation] = [block.at("store").text(), block.at("op").text()];
  const path = flow.expressions.text(block.at("key"));
  const files: Record<string, () => Body> = {
    get: () => ({ kind: "FileRead", file: { path } }),
    list: () => ({
      kind: "FileRead",
      file: { list: flow.expressions.text(block.at("prefix")) || path || "." },
    }),
    put: () => ({
      kind: "FileWrite",
      file: {
        path,
        content: flow.expressions.value(block.at("body")),
        mode: block.at("if_exists").text() === "overwrite" ? "overwrite" : "fail",
      },
    }),
  };
  const body = own(files, operation ?? "")?.();
  if (body) {
    flow.translation.note(
      "todo",
      block,
      `The store \`${store}\` is a folder of the project. Point its connection at your bucket, and check what reads the result.`,
    );
    body.file = {
      connection: flow.connection(store, { type: "storage", folder: `storage/${store}` }),
      ...(body.file as object),
      ...callSettings(contract),
    };
  }
  Object.assign(step, body ?? flow.unsupported(block, `The storage operation \`${operation}\``));
  flow.sortFailures(step, {
    not_found: 'error.message contains "There is no file"',
    conflict: 'error.message contains "exists already"',
    too_large: 'error.message contains "the limit is"',
  });
  nameResult(flow, step, [step], outputs);
};

const tool: Engine = (flow, step, contract) => {
  const { source, block, outputs } = contract;
  const [use, effect] = [block.at("use").text(), source.at("effect").text()];
  if (effect !== undefined && use !== "db") step.effect = effect === "read" ? effect : "write";
  if (use === "http") return http(flow, step, contract);
  if (use === "storage") return storage(flow, step, contract);
  if (use === "db") {
    if (step.routes?.conflict !== step.routes?.error)
      flow.sortFailures(step, { conflict: 'error.message matches "^A record of .* already"' });
    return nameResult(flow, step, translateRecords(flow, step, block), outputs);
  }
  const mcp = (): object => ({
    connection: mcpConnection(flow, block.at("server")),
    tool: block.at("name").text(),
    arguments: flow.expressions.value(block.at("args")),
    ...callSettings(contract),
  });
  Object.assign(
    step,
    use === "mcp" ? { kind: "MCP", mcp: mcp() } : flow.unsupported(block, "This kind of tool"),
  );
  if (keysOf(outputs).length > 1) nameFields(flow, [step], { ...outputs, required: [] });
  else nameResult(flow, step, [step], outputs);
};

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

/** Takes the `partial` route, if there is one, when the condition holds after these steps. */
function routePartial(flow: Flow, lasts: Step[], partial: Routes[string] | undefined, when: string): void {
  for (const last of partial === undefined ? [] : lasts)
    flow.follow(last, "partial", (next) => ({
      kind: "Router",
      when,
      routes: { true: partial ?? END, false: next },
    }));
}

const map: Engine = (flow, step, { source, block, outputs }) => {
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

const parallel: Engine = (flow, step, { block }) => {
  const { partial, ...routes } = step.routes ?? {};
  const collects = block.at("on_error").text() === "collect";
  const join = flow.freeId(`${step.id}_join`);
  const sources = block.at("branches").items();
  const branches = sources.map((branch) => addAgent(flow, branch, { default: join, error: join }, sources));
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
};

const ENGINES: Record<string, Engine> = { pending, code, tool, llm, decide, human, map, parallel };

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
