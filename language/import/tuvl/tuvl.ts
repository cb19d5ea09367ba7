import { basename, dirname, sep } from "node:path";
import { asList, isObject } from "../../json.ts";
import { UserError } from "../../problems.ts";
import { agentFile, agentName } from "../../starter/agent-name.ts";
import type { Importer } from "../importer.ts";
import { supervisorOf } from "./agents.ts";
import { Catalog, type TuvlDocument } from "./catalog.ts";
import { translateAgents } from "./engines.ts";
import { Flow, type Step } from "./flow.ts";
import { settleNames } from "./names.ts";
import { addResources, envelopeOf } from "./resources.ts";
import { accessOf, triggerOf } from "./service.ts";
import { translateSteps } from "./steps.ts";
import { isTest, testsOf } from "./tests.ts";
import { inputSchema, triggerInput } from "./types.ts";

/** Working out the names takes time that grows with the square of this. */
const MOST_STEPS = 500;
const FOLDERS = /^(?:workflows|llms|models|datasources|artifacts|tests|vectorstore)$/;
const IMPORTED_KINDS =
  /^(?:Workflow|AgentModel|ModelDefinition|Test|(?:Embedding|Collection)(?:Registry|Config))$/;

/** What tuvl's files have, and ours never do. */
const MARKS = [
  /^version:\s*["']?tuvl\//m,
  /^kind:\s*["']?(?:ProjectConfig|(?:Embedding|Collection)(?:Registry|Config))\b/m,
  /(?:^ +|[{,] *)(?:schema_version|runner|human_feedback|input_schema|tablename|mapping|datasource):|artifact:\/\//m,
  /\bmode:\s*["']?(?:completion|autonomous)\b|\btype:\s*["']?(?:decision|timestamptz|jsonb|varchar)\b/,
  /^ +(?:condition:\s*(?:\{[^}\n]*|(?:\n.*){0,3})\boperator|response:\s*\{?\s*(?:output_key|extract)):/m,
];
const OUR_KINDS =
  /^kind:\s*["']?(?:Workflow|AgentModel|ModelDefinition|Test|ProjectConfig|Embedding|Collection)/m;

/** tuvl puts the provider in the model's name. */
function isPreset(text: string): boolean {
  return (
    /^kind:\s*["']?AgentModel\b/m.test(text) &&
    /^ +model: *["']?\w+\//m.test(text) &&
    !/^ +provider:/m.test(text)
  );
}

/** Puts a step's keys in the order in which people write them. */
function inOrder({ id, kind, description, output_key, output_map, routes, ...settings }: Step): Step {
  return { id, kind, description, ...settings, output_key, output_map, routes };
}

function addWorkflow(document: TuvlDocument, catalog: Catalog, connections: Map<string, string>): Flow {
  const { name, root, spec } = document;
  const { translation } = catalog;
  const isV2 = spec.at("agents").exists;
  const sources = spec.at(isV2 ? "agents" : "steps").items();
  if (sources.length > MOST_STEPS)
    throw new UserError(`${root.file}: "${name}" has more than ${MOST_STEPS} steps. Split it first.`);
  const ids = sources
    .flatMap((source) => [source, ...source.at("parallel", "branches").items()])
    .map((source) => source.at("id").text() ?? "");
  const flow = new Flow(name, catalog, ids, isV2, connections);
  const trigger = spec.at("trigger");
  const listed = [spec.at("context"), spec.at("context", "models"), spec.at("models")]
    .flatMap((list) => (list.take(), list.items()))
    .flatMap((item) => (isObject(item.peek) ? item.at("name") : item).text() ?? []);
  flow.tables = listed.map((table) => table.replace(/@.*/, ""));
  flow.input = isV2
    ? triggerInput(trigger.at("input"), catalog)
    : inputSchema(trigger.at("input_schema"), flow.tables[0], catalog);
  flow.supervisors.push(spec.at("supervisor"));
  (isV2 ? translateAgents : translateSteps)(flow, spec);
  flow.settleRoutes();
  const first = spec.at("start").text() ?? ids[0] ?? "";
  const start = flow.entries.get(first) ?? first;
  settleNames(flow, start);
  const tokens = spec.at("policy", "max_tokens_per_run").number();
  const needsPerson = spec.at("policy", "require_human_before");
  if (asList(needsPerson.take() ?? []).length > 0)
    flow.hold(
      needsPerson,
      "`require_human_before` is not checked here",
      "See that a person decides before each such step",
    );
  const written = {
    input: flow.input,
    trigger: triggerOf(flow, trigger),
    access: accessOf(flow, root.at("metadata"), trigger),
    start: start === flow.steps[0]?.id ? undefined : start,
    limits: tokens && { max_tokens: tokens },
    supervisor: supervisorOf(flow),
    steps: flow.steps.map(inOrder),
  };
  translation.add(fileOf(flow), {
    ...envelopeOf(document, "Workflow", written, translation),
    ...(flow.isHeld && { enabled: false }),
  });
  return flow;
}

function fileOf({ name }: Flow): string {
  return `workflows/${agentFile(/^[\w-]+$/.test(name) ? name : agentName(name) || "workflow")}`;
}

export const tuvl: Importer = {
  name: "tuvl",
  recognises: (path, text) =>
    /\.ya?ml$/i.test(path) &&
    OUR_KINDS.test(text) &&
    !/^apiVersion:/m.test(text) &&
    (MARKS.some((mark) => mark.test(text)) || isPreset(text)),

  /** A plain workflow of v0 looks just like ours. */
  accepts: (path, text) =>
    /\.ya?ml$/i.test(path) && /^kind:\s*["']?Workflow\b/m.test(text) && !/^apiVersion:/m.test(text),

  /** The folder above the outermost of tuvl's usual ones, if the file is in one. */
  folderOf(file) {
    const folder = dirname(file);
    const parts = folder.split(sep);
    const usual = [parts.length - 2, parts.length - 1].find(
      (index) =>
        FOLDERS.test(parts[index] ?? "") &&
        (index === parts.length - 1 || /^(?:tests|workflows)$/.test(parts[index] ?? "")),
    );
    return usual === undefined ? folder : parts.slice(0, usual).join(sep) || sep;
  },

  async translate(source, translation) {
    const catalog = await Catalog.of(source, translation);
    const names = new Set<string>();
    for (const { kind, name, root } of catalog.ofKind("Workflow")) {
      if (!translation.isEnabled(root)) continue;
      if (names.has(name))
        throw new UserError(
          `${root.file}: a second ${kind} is named "${name}". If ${basename(source.root)} holds several projects, import them one at a time.`,
        );
      names.add(name);
    }
    addResources(catalog);
    const connections = new Map<string, string>();
    const tests = Map.groupBy(catalog.documents.filter(isTest), ({ spec }) => spec.at("workflow").text());
    for (const document of catalog.ofKind("Workflow")) {
      const flow = addWorkflow(document, catalog, connections);
      const own = translation.isEnabled(document.root) ? tests.get(flow.name) : undefined;
      if (own) translation.add(fileOf(flow), testsOf(flow, own));
    }
    for (const document of catalog.documents) {
      const { kind, name, root, spec } = document;
      if (kind === "Artifact" && spec.at("type").unread().length === 0) {
        root.at("metadata").take();
        translation.dropUnread(root);
      } else if (isTest(document) ? names.has(spec.at("workflow").text() ?? "") : IMPORTED_KINDS.test(kind))
        translation.dropUnread(root);
      else if (kind !== "" || isTest(document))
        translation.note(
          "dropped",
          root,
          `The ${kind || "test"} \`${name || root.file}\` was not imported: nothing here uses it.`,
        );
    }
  },
};
