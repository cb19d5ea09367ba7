import { CompletionItemKind } from "vscode-languageserver";
import { ASSERTION_NAMES } from "../../../language/checks/tests.ts";
import { namesWrittenOn } from "../../../language/graph/data-flow.ts";
import type { Node } from "../../../language/graph/graph.ts";
import { argumentsAt, namesLentBy } from "../../../language/graph/tools.ts";
import { nameTypesOf } from "../../../language/graph/name-types.ts";
import { stepsById, withHolders, type Workflow } from "../../../language/graph/workflow.ts";
import { own, toText } from "../../../language/json.ts";
import { BUILT_IN_NAMES, isReservedName } from "../../../language/names.ts";
import { linkedTypesOf } from "../../../language/project/calls.ts";
import type { Role } from "../../../language/schema/roles.ts";
import { describeType, fieldsOf, typeAt, type ValueType } from "../../../language/schema/types.ts";
import { SHORTHANDS } from "../../../language/templates/condition.ts";
import { liquid } from "../../../language/templates/engine.ts";
import type { Path } from "../../../language/yaml/tree.ts";
import { stepAt } from "../../cursor.ts";
import { FILTER_HELP, nameHelp, stepHelp } from "../help.ts";
import { inputFieldsOf } from "../outline.ts";
import { narrowed, type Offer } from "./offer.ts";
import { MARK } from "./probe.ts";
import { type Situation, typedFields, workflowOf } from "./values.ts";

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

/** The names that the routes into a step can bring, the nearest first. */
function namesInList(node: Node): Set<string> {
  const { list: workflow } = node;
  const isEntry = workflow.start.includes(node) || workflow.onError === node;
  // A step that is still being written has nothing leading to it yet.
  const routes =
    node.incoming.length === 0 && !isEntry
      ? workflow.nodes
          .slice(0, node.index)
          .reverse()
          .flatMap((above) => [...above.routes.values()])
      : [...node.incoming];
  const names = new Set<string>();
  const seen = new Set([node]);
  for (const route of routes) {
    for (const name of [...namesWrittenOn(route), ...namesLentBy(route.from)]) names.add(name);
    if (!seen.has(route.from)) for (const earlier of route.from.incoming) routes.push(earlier);
    seen.add(route.from);
  }
  if (!workflow.errorPlan?.has(node)) return names;
  for (const other of workflow.plan.order)
    for (const route of other.routes.values()) for (const name of namesWrittenOn(route)) names.add(name);
  return names.add("error");
}

/** An inline step also has the names of the step that holds it, and a tool those of its agents. */
function namesOnTheWay(node: Node): Set<string> {
  const sources = new Set([node]);
  for (const { list, callers, isAside } of sources) {
    if (list.holder) sources.add(list.holder);
    for (const { agent } of isAside ? callers : []) sources.add(agent);
  }
  return new Set([...sources].flatMap((source) => (source.isAside ? [] : [...namesInList(source)])));
}

/** What a template can read at one place. In a test there is no step, and every result can be read. */
class Names {
  private readonly situation: Situation;
  private readonly workflow: Workflow;
  private readonly node: Node | undefined;
  /** The template's own names, with the path that a loop's variable is an item of. */
  private readonly locals = new Map<string, Path | undefined>();

  constructor(situation: Situation, workflow: Workflow) {
    const { document, located, before } = situation.probe;
    this.situation = situation;
    this.workflow = workflow;
    this.node = stepAt(document, located.path);
    const loops: string[] = [];
    for (const [, tag, name = "", list] of before.matchAll(LOCAL_TAG)) {
      if (tag === undefined) this.locals.delete(loops.pop() ?? "");
      else this.locals.set(name, list === undefined ? undefined : [...keysIn(list), 0]);
      if (tag === "for") loops.push(name);
    }
  }

  private visibleSteps(): Node[] {
    const { node, workflow } = this;
    if (!node) return [...stepsById(workflow).values()];
    return [...namesOnTheWay(node)].flatMap((name) =>
      name.startsWith("steps.") ? (stepsById(workflow).get(name.slice("steps.".length)) ?? []) : [],
    );
  }

  typeOf([name, ...fields]: Path): ValueType {
    const { probe, project } = this.situation;
    const types = probe.document.workflow
      ? linkedTypesOf(probe.document, project)
      : nameTypesOf(this.workflow);
    if (!this.locals.has(String(name))) return types.ofPath([name ?? "", ...fields], this.node);
    const source = this.locals.get(String(name));
    return source && typeAt(types.ofPath(source, this.node), fields);
  }

  fields(path: Path): Offer[] {
    const { workflow } = this;
    if (path.length === 1 && path[0] === "steps") {
      return narrowed(this.visibleSteps(), this.situation.typed, ({ id }) => id).map((node) => ({
        label: node.id,
        kind: CompletionItemKind.Function,
        detail: node.step.kind,
        help: stepHelp(node, workflow),
      }));
    }
    const type = this.typeOf(path);
    const liquidFields =
      type?.type === "array" ? ["size", "first", "last"] : type?.type === "string" ? ["size"] : [];
    return [
      ...typedFields(type),
      ...liquidFields.map((label) => ({ label, kind: CompletionItemKind.Property })),
    ];
  }

  all(): Offer[] {
    const { node, workflow } = this;
    if (!node)
      return Object.entries(ASSERTION_NAMES).map(([label, help]) => ({
        label,
        help,
        kind: CompletionItemKind.Variable,
      }));
    const types = nameTypesOf(workflow);
    const brought = namesOnTheWay(node);
    const fields = types.input
      ? Object.keys(fieldsOf(types.input)).filter((name) => !isReservedName(name))
      : inputFieldsOf(workflow);
    const calls = argumentsAt(node, this.situation.probe.located.path.slice(node.path.length));
    const names = new Set([
      ...withHolders(node)
        .slice(1)
        .flatMap(({ step }) => step.body?.names ?? []),
      ...[...calls.flatMap((call) => [...Object.keys(fieldsOf(call)), "args"]), ...fields].filter(
        (name) => !name.includes(MARK),
      ),
      ...[...brought].filter((name) => types.writers.has(name)),
      ...Object.keys(BUILT_IN_NAMES).filter((name) => name !== "error" || brought.has(name)),
    ]);
    return [
      ...Array.from(this.locals.keys(), (label): Offer => ({ label, kind: CompletionItemKind.Variable })),
      ...narrowed([...names], this.situation.typed, (name) => name).map(
        (label): Offer => ({
          label,
          kind: CompletionItemKind.Variable,
          detail: label === "steps" ? undefined : describeType(types.ofName(label, node)),
          help: nameHelp(label, workflow, node),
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
  const workflow = workflowOf(situation);
  const expression = openExpression(situation.probe.before, role);
  if (expression === undefined || !workflow) return [];
  const ending = (pattern: string): string[] | undefined =>
    new RegExp(`${pattern}${WORD}*$`, "u").exec(expression.slice(-500)) ?? undefined;
  const names = new Names(situation, workflow);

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
