import { CompletionItemKind } from "vscode-languageserver";
import { ASSERTION_NAMES } from "../../../language/checks/tests.ts";
import { namesWrittenOn } from "../../../language/graph/data-flow.ts";
import type { Node, Route } from "../../../language/graph/graph.ts";
import type { NameTypes } from "../../../language/graph/name-types.ts";
import { stepsById, withHolders } from "../../../language/graph/workflow.ts";
import { own, toText } from "../../../language/json.ts";
import { BUILT_IN_NAMES, isReservedName } from "../../../language/names.ts";
import type { Role } from "../../../language/schema/roles.ts";
import { describeType, fieldsOf, typeAt, type ValueType } from "../../../language/schema/types.ts";
import { SHORTHANDS } from "../../../language/templates/condition.ts";
import { liquid } from "../../../language/templates/engine.ts";
import type { Path } from "../../../language/yaml/tree.ts";
import { stepAt } from "../../cursor.ts";
import { FILTER_HELP, nameHelp } from "../help.ts";
import { inputFieldsOf } from "../../../language/graph/input-fields.ts";
import { narrowed, type Offer } from "./offer.ts";
import { MARK } from "./probe.ts";
import { type Situation, stepOffer, typedFields, typesOf } from "./values.ts";
import { argumentsAt, namesLentBy } from "../../../language/graph/tools.ts";
import type { JsonSchema } from "../../../language/schema/json-schema.ts";

const WORD = String.raw`[\p{L}\p{N}_-]`;
const PATH = String.raw`${WORD}+(?:\.${WORD}+|\[\d+\])*`;
const LOCAL_TAG = new RegExp(
  String.raw`\{%-?\s*(?:endfor|(for|assign|capture)\s+(${WORD}+)(?:\s+in\s+(${PATH}))?)[^{]*?%\}`,
  "gu",
);
const TAGS = [
  "if",
  "elsif",
  "else",
  "endif",
  "unless",
  "endunless",
  "for",
  "endfor",
  "case",
  "when",
  "endcase",
  "assign",
  "capture",
  "endcapture",
  "raw",
  "endraw",
  "comment",
  "endcomment",
];

function keywords(labels: string[]): Offer[] {
  return labels.map((label) => ({ label, kind: CompletionItemKind.Keyword }));
}

function keysIn(path: string): Path {
  return path.split(/[.[\]]+/).filter((key) => key !== "");
}

function namesBroughtBy(route: Route): string[] {
  return [...namesWrittenOn(route), ...(route.type === "result" ? namesLentBy(route.from) : [])];
}

/** The names that the routes into a step can bring, the nearest first. */
function namesInList(node: Node): string[] {
  const { list } = node;
  const isEntry = list.start.includes(node) || list.onError === node;
  const routesOf = (nodes: Node[]): Route[] => nodes.flatMap((one) => [...one.routes.values()]);
  // A step that is still being written has nothing leading to it yet.
  const routes =
    node.incoming.length === 0 && !isEntry
      ? routesOf(list.nodes.slice(0, node.index).reverse())
      : [...node.incoming];
  const seen = new Set([node]);
  for (const route of routes) {
    if (!seen.has(route.from)) for (const earlier of route.from.incoming) routes.push(earlier);
    seen.add(route.from);
  }
  const afterFailure = list.errorPlan?.has(node)
    ? [...routesOf(list.plan.order).flatMap(namesBroughtBy), "error"]
    : [];
  return [...routes.flatMap(namesBroughtBy), ...afterFailure];
}

/** A tool has its agents' names, and an inline step those around its holder. */
function namesOnTheWay(start: Node): Set<string> {
  const places = new Set([start]);
  for (const { isAside, callers, list } of places) {
    for (const { agent } of isAside ? callers : []) places.add(agent);
    if (list.holder) places.add(list.holder);
  }
  return new Set([...places].flatMap((node) => (node.isAside ? [] : namesInList(node))));
}

/** What a template can read at one place. In a test there is no step, and every result can be read. */
class Names {
  private readonly situation: Situation;
  private readonly types: NameTypes;
  private readonly calls: JsonSchema[];
  private readonly node: Node | undefined;
  /** The template's own names, with the path that a loop's variable is an item of. */
  private readonly locals = new Map<string, Path | undefined>();

  constructor(situation: Situation, types: NameTypes) {
    const { document, located, before } = situation.probe;
    this.situation = situation;
    this.types = types;
    this.node = stepAt(document, located.path);
    this.calls = this.node ? argumentsAt(this.node, located.path.slice(this.node.path.length)) : [];
    const loops: string[] = [];
    for (const [, tag, name = "", list] of before.matchAll(LOCAL_TAG)) {
      if (tag === undefined) this.locals.delete(loops.pop() ?? "");
      else this.locals.set(name, list === undefined ? undefined : [...keysIn(list), 0]);
      if (tag === "for") loops.push(name);
    }
  }

  private visibleSteps(): Node[] {
    const byId = stepsById(this.types.workflow);
    if (!this.node) return [...byId.values()];
    return [...namesOnTheWay(this.node)].flatMap((name) =>
      name.startsWith("steps.") ? (byId.get(name.slice("steps.".length)) ?? []) : [],
    );
  }

  typeOf([name, ...fields]: Path): ValueType {
    const { types, node } = this;
    const [call] = this.calls;
    if (name === "args") return typeAt(call, fields);
    if (own(fieldsOf(call), String(name))) return typeAt(call, [name ?? "", ...fields]);
    if (!this.locals.has(String(name))) return types.ofPath([name ?? "", ...fields], node);
    const source = this.locals.get(String(name));
    return source && typeAt(types.ofPath(source, node), fields);
  }

  fields(path: Path): Offer[] {
    if (path.length === 1 && path[0] === "steps") {
      return narrowed(this.visibleSteps(), this.situation.typed, ({ id }) => id).map((node) =>
        stepOffer(node, this.types),
      );
    }
    const type = this.typeOf(path);
    const liquidFields =
      type?.type === "array" ? ["size", "first", "last"] : type?.type === "string" ? ["size"] : [];
    return [
      ...typedFields(type).filter(({ label }) => !label.includes(MARK)),
      ...liquidFields.map((label) => ({ label, kind: CompletionItemKind.Property })),
    ];
  }

  all(): Offer[] {
    const { node, types, calls } = this;
    if (!node)
      return Object.entries(ASSERTION_NAMES).map(([label, help]) => ({
        label,
        help,
        kind: CompletionItemKind.Variable,
      }));
    const brought = namesOnTheWay(node);
    const given = [
      ...calls.flatMap((call) => [...Object.keys(fieldsOf(call)), "args"]),
      ...withHolders(node)
        .slice(1)
        .flatMap(({ step }) => step.body?.names ?? []),
    ];
    const fields = types.input
      ? Object.keys(fieldsOf(types.input)).filter((name) => !isReservedName(name))
      : inputFieldsOf(types.workflow);
    const names = new Set([
      ...[...given, ...fields].filter((name) => !name.includes(MARK)),
      ...[...brought].filter((name) => types.writers.has(name)),
      ...Object.keys(BUILT_IN_NAMES).filter((name) => name !== "error" || brought.has(name)),
    ]);
    return [
      ...Array.from(this.locals.keys(), (label): Offer => ({ label, kind: CompletionItemKind.Variable })),
      ...narrowed([...names], this.situation.typed, (name) => name).map(
        (label): Offer => ({
          label,
          kind: CompletionItemKind.Variable,
          detail: label === "steps" ? undefined : describeType(this.typeOf([label])),
          help: nameHelp(label, types, node),
        }),
      ),
    ];
  }
}

/** The expression that the cursor is in, up to the cursor. Undefined in a template's plain text. */
function openExpression(before: string, role: Role): string | undefined {
  const lastTag = [...before.matchAll(/\{%-?\s*((?:end)?(?:raw|comment))\s*-?%\}/g)].at(-1)?.[1];
  if (lastTag === "raw" || lastTag === "comment") return /\{%-?\s*\w*$/.exec(before.slice(-40))?.[0];
  const opening = Math.max(before.lastIndexOf("{{"), before.lastIndexOf("{%"));
  if (opening > Math.max(before.lastIndexOf("}}"), before.lastIndexOf("%}"))) return before.slice(opening);
  return role === "template" || /^\s*\w+:/.test(before) ? undefined : before;
}

export function templateOffers(situation: Situation, role: Role): Offer[] {
  const types = typesOf(situation);
  const expression = openExpression(situation.probe.before, role);
  if (expression === undefined || !types) return [];
  const ending = (pattern: string): string[] | undefined =>
    new RegExp(`${pattern}${WORD}*$`, "u").exec(expression.slice(-500)) ?? undefined;
  const names = new Names(situation, types);

  const compared = ending(String.raw`(${PATH})\s*[=!]=\s*["']`)?.[1];
  if (compared !== undefined)
    return (names.typeOf(keysIn(compared))?.enum ?? []).map((value) => ({
      label: toText(value),
      kind: CompletionItemKind.EnumMember,
    }));
  if (/["']/.test(expression.replaceAll(/"[^"]*"|'[^']*'/g, ""))) return [];
  if (ending(String.raw`\|\s*`)) {
    const filters = new Set([...Object.keys(FILTER_HELP), ...Object.keys(liquid.filters).sort()]);
    return Array.from(filters, (label) => ({
      label,
      kind: CompletionItemKind.Method,
      help: own(FILTER_HELP, label),
    }));
  }
  if (ending(String.raw`^\{%-?\s*`)) return keywords(TAGS);
  const owner = ending(String.raw`(${PATH})\.`)?.[1];
  if (owner !== undefined) return names.fields(keysIn(owner));
  const previous = ending(String.raw`(${WORD}+|["')\]])\s+`)?.[1];
  if (
    previous !== undefined &&
    !/^(?:if|elsif|unless|case|when|in|and|or|not|contains|matches|-)$/.test(previous)
  )
    return keywords(["and", "or", "contains", "matches"]);
  const shorthands =
    role === "condition" && ending(String.raw`^\s*`)
      ? [...Object.keys(SHORTHANDS).map((name) => `${name}:`), "empty", "not_empty"]
      : [];
  return [...names.all(), ...keywords(shorthands)];
}
