/** The steps of v0 and v1 that reach a collection, a web API, an MCP server or a table. */
import { own } from "../../json.ts";
import type { Field } from "../field.ts";
import { mockOf } from "./agents.ts";
import { keepAs, type Translator } from "./context.ts";
import { printed } from "./expression.ts";
import { type Flow, nameFor, type Step } from "./flow.ts";
import { httpCall, mcpConnection } from "./http.ts";
import { guardTable } from "./records.ts";
import { limitsSearch, mcpSpec } from "./resources.ts";

export function knowledge(flow: Flow, step: Step, source: Field): void {
  const { expressions, translation } = flow;
  const collection = source.at("collection").text();
  const isSearch = source.at("runner").text() === "DataSearch";
  if (limitsSearch(source)) {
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

export const apiCall: Translator = (flow, step, source) => {
  Object.assign(
    step,
    httpCall(flow, step.id, source.at("http"), { timeout: source.at("http", "timeout").number() ?? 30 }),
  );
  nameAnswer(flow, step, source.at("response"));
};

export const mcp: Translator = (flow, step, source) => {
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

export const modelOp: Translator = (flow, step, source) => {
  const operation = source.at("operation").text();
  const values = Object.fromEntries(
    ["record_id", "payload", "filters"].map((key) => [key, flow.expressions.value(source.at(key))]),
  );
  guardTable(flow, source.at("model"));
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
