/** The v2 engines that run code: `code` and `pending`. */
import { type Json, own } from "../../json.ts";
import { objectOr } from "./agents.ts";
import { type Engine, keysOf, nameFields, nameResult, valuesOf } from "./contract.ts";
import { type Body, chosenIn } from "./flow.ts";
import { giveScript, python } from "./python.ts";
import { limitsSearch } from "./resources.ts";
import { seconds } from "./types.ts";

export const pending: Engine = (flow, step, { source, outputs }) => {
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

export const code: Engine = (flow, step, contract) => {
  const { source, block, inputs, outputs } = contract;
  const { expressions } = flow;
  const settings = objectOr(block.at("with").take());
  const run = block.at("run").text() ?? "";
  const setting = (key: string): Json | undefined =>
    expressions.value(block.at("with", key)) ?? own(valuesOf(inputs), key);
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
    // A built-in also takes its settings from the agent's inputs.
    const isLimited =
      limitsSearch(block.at("with")) ||
      keysOf(inputs).some((key) => /^(?:scope|(?:metadata_)?filter)$/.test(key));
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
