import type { Hover } from "vscode-languageserver";
import { ASSERTION_NAMES } from "../../language/checks/tests.ts";
import { stepsById } from "../../language/graph/workflow.ts";
import { own, toText } from "../../language/json.ts";
import type { Span } from "../../language/problems.ts";
import { Placer } from "../../language/project/place.ts";
import type { Project } from "../../language/project/project.ts";
import { compiledOf } from "../../language/schema/check-uses.ts";
import { choicesOf, freeKeyOf, helpOf, roleIn } from "../../language/schema/walk.ts";
import { variablesIn } from "../../language/variables.ts";
import { type Cursor, cursorAt, isStepPath, schemaAtPath, stepAt, typesFor } from "../cursor.ts";
import { rangeOf } from "../places.ts";
import type { Opened } from "../workspace.ts";
import {
  FILTER_HELP,
  MOCK_HELP,
  nameHelp,
  paragraphs,
  resourceHelp,
  SIGNAL_HELP,
  stepHelp,
  valueHelp,
} from "./help.ts";
import { occurrenceAt, spanOf } from "./symbols.ts";

interface Help {
  text: string | undefined;
  span: Span;
}

function symbolHelp(cursor: Cursor, project: Project, offset: number): Help | undefined {
  const occurrence = occurrenceAt(cursor, project, offset);
  if (!occurrence) return undefined;
  const { type, name, owner } = occurrence.symbol;
  const types = typesFor(owner, project);
  const span = spanOf(occurrence);
  if (type === "resource") return { span, text: resourceHelp(owner, project) };
  if (type === "name")
    return { span, text: types && nameHelp(name, types, stepAt(cursor.document, cursor.located.path)) };
  const node = types && stepsById(types.workflow).get(name);
  return { span, text: node && stepHelp(node, types) };
}

/** A built-in name, a field, a filter or a variable inside a text. */
function textHelp(
  { document, located: { path, node: yaml } }: Cursor,
  project: Project,
  offset: number,
): Help | undefined {
  const schema = schemaAtPath(document, path);
  const role = schema && roleIn(schema);
  if (!role || typeof yaml.value !== "string") return undefined;
  const placer = new Placer(document);
  const around = (within: Span): Span | undefined => {
    const span = placer.textSpan({ path, within });
    return span.start <= offset && offset <= span.end ? span : undefined;
  };
  for (const variable of role === "expandable" ? variablesIn(yaml.value) : []) {
    const span = around(variable);
    const isSet = project.hasVariable(variable.name);
    if (span)
      return {
        span,
        text: `\`${variable.name}\` is ${isSet ? "set" : "not set"}${isSet || variable.fallback === undefined ? "" : ", so the fallback is used"}.`,
      };
  }
  const compiled = compiledOf({ role, text: yaml.value, path });
  const types = typesFor(document, project);
  const node = stepAt(document, path);
  for (const { segments } of compiled?.reads ?? []) {
    for (const [index, segment] of segments.entries()) {
      const span = around(segment);
      if (!span || !types) continue;
      const keys = segments.slice(0, index + 1).map(({ key }) => key);
      if (index > 0) return { span, text: valueHelp(keys.join("."), types.ofPath(keys, node)) };
      return {
        span,
        text: node ? nameHelp(String(segment.key), types, node) : own(ASSERTION_NAMES, String(segment.key)),
      };
    }
  }
  for (const { 0: whole, 1: filter = "", index } of compiled ? yaml.value.matchAll(/\|\s*(\w+)/g) : []) {
    const span = around({ start: index + whole.length - filter.length, end: index + whole.length });
    if (span) return { span, text: own(FILTER_HELP, filter) };
  }
  return undefined;
}

function schemaHelp({ document, located, isOnKey }: Cursor): Help | undefined {
  const { path, key, node } = located;
  const schema = schemaAtPath(document, path);
  const parent = schemaAtPath(document, path.slice(0, -1));
  const span = isOnKey && key ? key : located;
  if (!schema || (!isOnKey && (node.entries || node.items))) return undefined;
  const freeKey = parent && freeKeyOf(parent);
  if (isOnKey && freeKey && roleIn(freeKey) === "signal")
    return { span, text: own(SIGNAL_HELP, String(path.at(-1))) ?? helpOf(parent) };
  const step = stepAt(document, path)?.step;
  if (path.at(-1) === "kind" && isStepPath(document, path.slice(0, -1)) && step?.typed)
    return { span, text: step.typed.definition.help };
  const role = roleIn(schema);
  if (!isOnKey && role === "route-target") return { span, text: own(SIGNAL_HELP, toText(node.value)) };
  if (!isOnKey && role === "AgentModel" && node.value === "default") return { span, text: MOCK_HELP };
  const choices = choicesOf(schema);
  if (!isOnKey && choices.length === 0) return undefined;
  return {
    span,
    text: paragraphs(
      helpOf(schema),
      choices.length > 2 && `One of ${choices.map((choice) => `\`${toText(choice)}\``).join(", ")}.`,
    ),
  };
}

export function hover({ file, project }: Opened, offset: number): Hover | null {
  const cursor = cursorAt(file, offset);
  if (!cursor) return null;
  const help =
    symbolHelp(cursor, project, offset) ??
    (cursor.isOnKey ? undefined : textHelp(cursor, project, offset)) ??
    schemaHelp(cursor);
  return help?.text
    ? { contents: { kind: "markdown", value: help.text }, range: rangeOf(file, help.span) }
    : null;
}
