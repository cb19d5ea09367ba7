import { CompletionItemKind } from "vscode-languageserver";
import * as z from "zod";
import { stepsById } from "../../../language/graph/workflow.ts";
import { DOCUMENT_KINDS, DOCUMENT_SCHEMAS, type DocumentKind } from "../../../language/documents/registry.ts";
import { isObject, type JsonObject, own, valueAt } from "../../../language/json.ts";
import { formsOf, freeKeyOf, helpOf, keysOf, roleIn } from "../../../language/schema/walk.ts";
import { definitionOf, kindOf, STEP_KINDS } from "../../../language/steps/registry.ts";
import { knownSignals } from "../../../language/steps/signals.ts";
import { stepSnippet } from "../../../language/steps/snippet.ts";
import { readStep } from "../../../language/steps/step.ts";
import type { Path } from "../../../language/yaml/tree.ts";
import { isStepPath, schemaAtPath } from "../../cursor.ts";
import { SIGNAL_HELP } from "../help.ts";
import { fitsConnection } from "./connections.ts";
import { mcpArgumentOffers } from "./mcp-tools.ts";
import type { Offer } from "./offer.ts";
import type { Probe } from "./probe.ts";
import { tableFieldOffers } from "./table-fields.ts";
import { fieldOffers, type Situation, stepOffers } from "./values.ts";

const DOCUMENT_BODIES: Record<DocumentKind, string[]> = {
  Workflow: [
    "  steps:",
    "    - id: ${2:answer}",
    "      kind: Agent",
    "      agent:",
    '        prompt: "${3:Answer briefly: {{ input \\}\\}}"',
  ],
  AgentModel: ["  provider: ${2:openai}", "  model: $3"],
  Knowledge: ["  sources:", "    - path: ${2:docs}"],
  Connection: ["  type: http", "  url: ${2:https://}"],
  ModelDefinition: ["  fields:", "    - { name: ${2:title}, type: string }"],
  Deployment: ["  version: ${2:1}"],
  Tests: [
    "  workflow: $2",
    "  cases:",
    "    - id: ${3:first}",
    "      input: $4",
    "      expected:",
    "        contains: $5",
  ],
  Project: ["  ignore: [$2]"],
};

function documentSnippets(): Offer[] {
  return DOCUMENT_KINDS.map((kind) => ({
    label: kind,
    kind: CompletionItemKind.Snippet,
    detail: "document",
    help: DOCUMENT_SCHEMAS[kind].description,
    snippet: [
      `kind: ${kind}`,
      "metadata:",
      `  name: \${1:${kind === "AgentModel" ? "default" : "main"}}`,
      "spec:",
      ...DOCUMENT_BODIES[kind],
    ].join("\n"),
  }));
}

/** How far the line's dash, if it has one, pushes its key to the right. */
function dashWidth(lineHead: string): number {
  return /^ *((?:- +)*)/.exec(lineHead)?.[1]?.length ?? 0;
}

/** The lines after the first are indented from the line's own start, where the dash is. */
export function stepSnippets({ probe, lineHead }: Situation, dash: string): Offer[] {
  const taken = probe.document.workflow ? stepsById(probe.document.workflow) : new Set<string>();
  const indent = " ".repeat(dash.length + dashWidth(lineHead));
  return STEP_KINDS.map((kind) => ({
    label: kind,
    kind: CompletionItemKind.Snippet,
    detail: "step",
    help: definitionOf(kind).help,
    snippet: dash + stepSnippet(kind, taken).join(`\n${indent}`),
  }));
}

function signalOffers(step: JsonObject): Offer[] {
  // Only these decide the signals, and a slip in any other would hide them.
  const kind = kindOf(step);
  const deciding = ["kind", "max_visits", ...(kind ? definitionOf(kind).blocks : [])];
  const settings = Object.entries(step).filter(([key]) => deciding.includes(key));
  const { typed, signals } = readStep({ id: "step", ...Object.fromEntries(settings) });
  const names = typed ? knownSignals(typed.data, typed.definition, signals) : ["default", "error"];
  return names.map((label) => ({ label, kind: CompletionItemKind.Event, help: own(SIGNAL_HELP, label) }));
}

/** What follows the colon: a new line for a block, else a space. */
function opening(schema: z.ZodType | undefined, isInFlow: boolean, indent: string): string {
  const [form, other] = schema ? formsOf(schema) : [];
  if (isInFlow || other) return " ";
  if (form instanceof z.ZodObject || form instanceof z.ZodRecord) return `\n${indent}`;
  const item = form instanceof z.ZodArray ? (form.element as z.ZodType) : undefined;
  return item && (roleIn(item) === "step" || Object.keys(keysOf(item)).length > 0) ? `\n${indent}- ` : " ";
}

function freeKeyOffers(situation: Situation, schema: z.ZodType, path: Path): Offer[] {
  const { document } = situation.probe;
  const freeKey = freeKeyOf(schema);
  const role = freeKey && roleIn(freeKey);
  if (role === "signal") return signalOffers(valueAt(document.value, path.slice(0, -1)) as JsonObject);
  if (role === "step-reference") return stepOffers(situation);
  return [
    ...fieldOffers(situation, path),
    ...mcpArgumentOffers(situation, path),
    ...tableFieldOffers(situation, path),
  ];
}

function asKeys(offers: Offer[], { needsColon }: Probe, after: (key: string) => string): Offer[] {
  return needsColon
    ? offers.map((offer) => ({
        ...offer,
        snippet: `${offer.label.replaceAll(/[$}\\]/g, "\\$&")}:${after(offer.label)}`,
        continues: true,
      }))
    : offers;
}

/** The keys that the mapping at `path` may still take. */
export function keyOffers(situation: Situation, path: Path, isInFlow: boolean): Offer[] {
  const { probe, lineHead } = situation;
  const { document } = probe;
  const mapping = valueAt(document.value, path);
  const written = isObject(mapping) ? mapping : {};
  const isNew = Object.keys(written).length <= 1;
  const schema = schemaAtPath(document, path);
  if (!schema) {
    const kind: Offer = { label: "kind", kind: CompletionItemKind.Property };
    return path.length > 0 || "kind" in written
      ? []
      : [...(isNew ? documentSnippets() : []), ...asKeys([kind], probe, () => " ")];
  }

  const isAtStep = isStepPath(document, path);
  // Until a step has a kind, any kind's block may come next.
  const blocks =
    isAtStep && !kindOf(written) ? STEP_KINDS.map((kind) => keysOf(definitionOf(kind).schema)) : [];
  const keys = Object.assign({}, keysOf(schema), ...blocks) as Record<string, z.ZodType>;
  const fixed = Object.entries(keys)
    .sort(
      ([, one], [, other]) => Number(one instanceof z.ZodOptional) - Number(other instanceof z.ZodOptional),
    )
    .map(([label, field]): Offer => ({ label, kind: CompletionItemKind.Property, help: helpOf(field) }));
  const unused = [...fixed, ...freeKeyOffers(situation, schema, path)].filter(
    ({ label }) => !Object.hasOwn(written, label) && fitsConnection(document, path, label),
  );
  const indent = " ".repeat(dashWidth(lineHead) + 2);
  const offers = asKeys(unused, probe, (key) =>
    opening(own(keys, key) ?? schemaAtPath(document, [...path, key]), isInFlow, indent),
  );
  return isAtStep && isNew && !isInFlow && probe.needsColon
    ? [...stepSnippets(situation, ""), ...offers]
    : offers;
}
