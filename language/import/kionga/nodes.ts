/** What each kind of node becomes, apart from its routes. */
import { isObject, type Json } from "../../json.ts";
import { literally } from "../../templates/literally.ts";
import type { Field } from "../field.ts";
import type { Placeholders } from "../placeholders.ts";
import type { Translation } from "../translation.ts";
import { conditionOf } from "./conditions.ts";
import { type Kind, livePorts, type Node, setting } from "./graph.ts";
import { arrivedText, PLACEHOLDER, type Templates } from "./templates.ts";

export interface Scope {
  workflow: string;
  templates: Templates;
  placeholders: Placeholders;
  translation: Translation;
}

export interface Translated {
  step: object;
  /** Steps that prepare its input, by the ending of their ids. */
  before?: Record<string, object>;
  /** The signals that are not named as their ports are. */
  signals?: Record<string, string>;
}

const ONE_RETRY = { attempts: 2, backoff: 0 };

const AS_BODY = `try {
  return JSON.parse(previous);
} catch {
  return { input: previous };
}`;

const AS_ITEMS = `let value = previous;
try {
  if (typeof value === "string") value = JSON.parse(value);
} catch {
  return value.split(/[\\r\\n]/).map((line) => line.trim()).filter(Boolean);
}
return [value].flat().map((item) => (typeof item === "string" ? item : JSON.stringify(item)));`;

function script(code: string): object {
  return { kind: "Functional", script: { language: "javascript", code } };
}

/** A whole number from a setting, which Kionga bounds. */
export function bounded(
  field: Field,
  [least, most]: number[],
  usual: number,
  translation: Translation,
): number {
  const written = field.text()?.trim();
  if (!written) return usual;
  const value = Number(written);
  if (Number.isInteger(value) && value >= (least ?? 1) && value <= (most ?? Infinity)) return value;
  const message = `\`${field.key}\` is not a whole number from ${least} to ${most}, so it became ${usual}.`;
  translation.note("changed", field, message);
  return usual;
}

/** The first of the choices is the default. */
function chosen(node: Node, key: string, choices: string[], { translation }: Scope): string | undefined {
  const value = setting(node, key);
  if (value !== undefined && choices.includes(value)) return value;
  if (value !== undefined)
    translation.note(
      "changed",
      node.config.at(key),
      `\`${key}\` is unknown, and is read as \`${choices[0]}\`.`,
    );
  return choices[0];
}

/** Where it is unset, the step lacks it too, and the checker shows the place. */
function required(node: Node, key: string, { translation }: Scope): string | undefined {
  const value = setting(node, key);
  if (value === undefined)
    translation.note("todo", node.field, `\`${node.id}\` has no \`${key}\`. Write one.`);
  return value;
}

function template(node: Node, key: string, scope: Scope, usual?: string): string | undefined {
  const text = setting(node, key) ?? usual;
  return text === undefined ? undefined : scope.templates.of(text, node, node.config.at(key));
}

/** The resource's id, or for an unset one a name of its own, and the place that asks for it. */
function resource(node: Node, key: string, { workflow }: Scope): [string, Field] {
  return [setting(node, key) ?? `${workflow} ${node.id}`, node.config.at(key)];
}

function rule(node: Node, key: string, scope: Scope): string | undefined {
  const written = required(node, key, scope);
  if (written === undefined) return undefined;
  const condition = conditionOf(written);
  const place = node.config.at(key);
  if (condition)
    scope.translation.note(
      "changed",
      place,
      `\`${key}\` also tests what follows the first 32,768 characters.`,
    );
  else scope.translation.note("todo", place, `\`${key}\` is no condition that Kionga runs. Rewrite it.`);
  return condition;
}

function nested(node: Node, seconds: number, scope: Scope): string {
  const message = `\`${node.id}\` is bounded by the run's time, not by ${seconds} s of its own, and an agent with memory in it sees the conversation.`;
  scope.translation.note("changed", node.field, message);
  return scope.placeholders.workflow(...resource(node, "subflow", scope));
}

/** History reaches a model only from a memory node that is its sole input. */
function memoryOf(node: Node, scope: Scope): object | undefined {
  const memory = node.inbound.find(({ from }) => from.kind === "memory")?.from;
  const entries = memory ? entriesOf(memory, scope) : 0;
  if (entries === 0) return undefined;
  if (node.inbound.length > 1) {
    const message = `\`${node.id}\` gets no history. In Kionga it did when its memory node alone delivered.`;
    scope.translation.note("changed", node.field, message);
    return undefined;
  }
  if (entries % 2 === 1)
    scope.translation.note(
      "changed",
      node.field,
      `\`${node.id}\` gets whole turns, and so one more message.`,
    );
  return { turns: Math.ceil(entries / 2) };
}

function entriesOf(memory: Node, scope: Scope): number {
  const entries = bounded(memory.config.at("turns"), [1, 50], 6, scope.translation);
  return chosen(memory, "strategy", ["window", "none"], scope) === "window" ? entries : 0;
}

function post(connection: string, body: Json, timeout: number): object {
  return { kind: "APICall", http: { connection, method: "POST", body, timeout } };
}

/** The request as a structure, if it is one and its placeholders are all inside text values. */
function structureOf(request: string, fill: (text: string) => string): Json | undefined {
  try {
    const value = JSON.parse(request, (key, part: Json) => {
      if (key.search(PLACEHOLDER) !== -1) throw new SyntaxError("A key is not a template.");
      return typeof part === "string" ? fill(part) : part;
    }) as Json;
    return isObject(value) || Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function api(node: Node, scope: Scope): Translated {
  const connection = scope.placeholders.connection("http", ...resource(node, "connection", scope));
  const [request, place] = [setting(node, "request"), node.config.at("request")];
  if (request === undefined) return { step: post(connection, { input: "{{ input }}" }, 15) };
  const fill = (text: string): string => scope.templates.of(text, node, place);
  const structure = structureOf(request, fill);
  // Whether it is JSON is known only once it is filled.
  if (structure === undefined)
    return {
      before: { request: { kind: "Template", template: fill(request) }, body: script(AS_BODY) },
      step: post(connection, "{{ previous }}", 15),
    };
  if (request.search(PLACEHOLDER) !== -1)
    scope.translation.note(
      "changed",
      place,
      "Values in `request` are escaped, so a quote in one cannot alter the JSON.",
    );
  return { step: post(connection, structure, 15) };
}

function condition(node: Node, scope: Scope): Translated {
  const written = setting(node, "expression")?.trim();
  const isProse = written !== undefined && !conditionOf(written) && /^[^:]*\s/.test(written);
  if (!isProse) return { step: { kind: "Router", when: rule(node, "expression", scope) } };
  const place = node.config.at("expression");
  const message = `\`expression\` is prose, which Kionga refuses to run. A model now judges by it in \`${node.id}\`: check the wording, or write a condition.`;
  scope.translation.note("todo", place, message);
  const validate = { criteria: literally(written), model: scope.placeholders.model("llm", place) };
  return { step: { kind: "Validator", validate }, signals: { true: "pass", false: "fail" } };
}

export const TRANSLATORS: Record<Kind, (node: Node, scope: Scope) => Translated> = {
  api,
  condition,
  input: () => ({ step: { kind: "Template", template: "{{ input }}" } }),
  output: (node) => ({ step: { kind: "Response", response: arrivedText(node) } }),
  prompt(node, scope) {
    required(node, "template", scope);
    return { step: { kind: "Template", template: template(node, "template", scope) } };
  },
  memory(node, scope) {
    // Its settings are read here too, for a node whose history reaches no model.
    entriesOf(node, scope);
    return { step: { kind: "Template", template: arrivedText(node) } };
  },
  model(node, scope) {
    const agent = {
      model: scope.placeholders.model(setting(node, "model") ?? "llm", node.config.at("model")),
      system: template(node, "system", scope),
      prompt: "{{ previous }}",
      memory: memoryOf(node, scope),
      timeout: 60,
      retry: ONE_RETRY,
    };
    return { step: { kind: "Agent", agent } };
  },
  tool(node, scope) {
    const connection = scope.placeholders.connection("http", ...resource(node, "tool", scope));
    scope.translation.note(
      "changed",
      node.field,
      `\`${node.id}\` posts to the tool's function itself, with no gateway.`,
    );
    return { step: post(connection, { input: arrivedText(node) }, 30) };
  },
  knowledge(node, scope) {
    const message = `\`${node.id}\` searches by words until its knowledge base has an \`embedding\`, and gives numbered passages with their sources.`;
    scope.translation.note("changed", node.field, message);
    const search = {
      knowledge: scope.placeholders.knowledge(...resource(node, "knowledge_base", scope)),
      query: template(node, "query", scope, "{input}"),
      limit: bounded(node.config.at("limit"), [1, 20], 4, scope.translation),
      timeout: 15,
      retry: ONE_RETRY,
    };
    return { step: { kind: "Search", search } };
  },
  storage(node, scope) {
    const connection = scope.placeholders.storage(...resource(node, "dataset", scope));
    const [key, standIn] = [setting(node, "key"), `${node.id}.txt`];
    if (!key)
      scope.translation.note("todo", node.field, `\`${node.id}\` has no \`key\`, and reads ${standIn}.`);
    const file = {
      connection,
      path: literally(key ?? standIn),
      format: "text",
      timeout: 15,
      retry: ONE_RETRY,
    };
    return { step: { kind: "FileRead", file } };
  },
  extract(node, scope) {
    const written = required(node, "path", scope);
    // Brackets and a first `$` have a meaning in our paths only.
    const path = /[[\]]|^\$/.test(written ?? "") ? written?.replaceAll(/([^.]+)\.?/g, '["$1"]') : written;
    const allowsMissing = chosen(node, "missing", ["fail", "empty"], scope) === "empty";
    const lenience = allowsMissing ? ", and without any gives null, which prints as nothing" : "";
    scope.translation.note(
      "changed",
      node.field,
      `\`${node.id}\` also finds JSON inside other text${lenience}.`,
    );
    return { step: { kind: "Extract", extract: { path, default: allowsMissing ? null : undefined } } };
  },
  router(node, scope) {
    const ports = livePorts(node).filter((port) => port !== "default");
    if (ports.length === 0) required(node, "route_1", scope);
    // oxlint-disable-next-line unicorn/no-thenable -- the key of a Router's case
    const cases = ports.map((port) => ({ when: rule(node, port, scope), then: port }));
    return { step: { kind: "Router", cases } };
  },
  join(node, scope) {
    for (const { from } of node.inbound.filter(({ port }) => port === "error"))
      scope.translation.note(
        "changed",
        node.field,
        `A failure of \`${from.id}\` is under the key \`${from.id}_error\`.`,
      );
    return { step: { kind: "Join", join: { require: chosen(node, "require", ["any", "all"], scope) } } };
  },
  approval(node, scope) {
    scope.translation.note(
      "changed",
      node.field,
      `The wait at \`${node.id}\` does not count towards the run's time.`,
    );
    const human = {
      message: template(node, "message", scope, "Approve this?\n\n{context}"),
      timeout: bounded(node.config.at("timeout_seconds"), [10, 290], 120, scope.translation),
    };
    return { step: { kind: "HumanInTheLoop", human } };
  },
  subflow: (node, scope) => ({
    step: { kind: "Subflow", subflow: { workflow: nested(node, 120, scope), input: arrivedText(node) } },
  }),
  map(node, scope) {
    scope.translation.note(
      "changed",
      node.field,
      `\`max_steps\` counts each item of \`${node.id}\` by itself.`,
    );
    const map = {
      workflow: nested(node, 120, scope),
      max_items: bounded(node.config.at("max_items"), [1, 20], 10, scope.translation),
      concurrency: bounded(node.config.at("concurrency"), [1, 4], 4, scope.translation),
    };
    return { before: { items: script(AS_ITEMS) }, step: { kind: "Map", map } };
  },
  loop(node, scope) {
    const loop = {
      workflow: nested(node, 180, scope),
      until: rule(node, "until", scope),
      max_iterations: bounded(node.config.at("max_iterations"), [1, 10], 3, scope.translation),
    };
    return { step: { kind: "Loop", loop } };
  },
};
