/** v2's `tool` engine: a web API, a store, a table or an MCP server. */
import { own } from "../../json.ts";
import { mockOf } from "./agents.ts";
import { callSettings, type Engine, keysOf, nameFields, nameResult } from "./contract.ts";
import type { Body } from "./flow.ts";
import { httpCall, mcpConnection } from "./http.ts";
import { translateRecords } from "./records.ts";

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

export const tool: Engine = (flow, step, contract) => {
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
