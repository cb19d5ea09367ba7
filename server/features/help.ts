/** The Markdown that hover and completion both show. */
import type { Node } from "../../language/graph/graph.ts";
import type { NameTypes } from "../../language/graph/name-types.ts";
import { argumentsAt } from "../../language/graph/tools.ts";
import { own, toText, valueAt } from "../../language/json.ts";
import { BUILT_IN_NAMES, isReservedName, PLACED_NAMES } from "../../language/names.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { describeType, fieldsOf, type ValueType } from "../../language/schema/types.ts";

/** The author's words, kept from being read as Markdown. */
export function plain(text: string): string {
  return text.replaceAll(/[\\`*_[\]<>!#|~&]/g, "\\$&");
}

function code(text: string): string {
  return `\`${text.replaceAll(/[`\n]/g, " ")}\``;
}

export function paragraphs(...parts: (string | undefined | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function valueHelp(label: string, type: ValueType, ...more: (string | undefined | false)[]): string {
  return paragraphs(
    `${code(label)}: ${code(describeType(type))}`,
    type?.description && plain(type.description),
    ...more,
  );
}

export function stepHelp(node: Node, types: NameTypes): string {
  const { kind = "step", value, typed } = node.step;
  return paragraphs(
    `**${plain(node.id)}** · ${kind}${value.title ? ` · ${plain(toText(value.title))}` : ""}`,
    value.description ? plain(toText(value.description)) : typed?.definition.help,
    `Result: ${code(describeType(types.ofResult(node)))}`,
  );
}

export function nameHelp(name: string, types: NameTypes, node: Node | undefined): string {
  const isArgument = node && argumentsAt(node, []).some((call) => Object.hasOwn(fieldsOf(call), name));
  const placed =
    own(PLACED_NAMES, name) ??
    (isArgument && !isReservedName(name) ? "An argument of this tool." : undefined);
  if (placed) return valueHelp(name, types.ofName(name, node), placed);
  const builtIn = own(BUILT_IN_NAMES, name);
  if (builtIn)
    return name === "steps" ? builtIn.help : valueHelp(name, types.ofName(name, node), builtIn.help);
  const writers = types.writers.get(name)?.map((writer) => code(writer.node.id));
  const isField = types.isInputField(name) || !writers;
  return valueHelp(
    name,
    types.ofName(name, node),
    isField && "A field of the input.",
    writers && `Written by ${writers.join(", ")}.`,
  );
}

export function resourceHelp(document: Document, project: Project): string {
  const { kind, name, value, spec, file } = document;
  const description = valueAt(value, ["metadata", "description"]);
  return paragraphs(
    `**${plain(name)}** · ${kind} in ${plain(project.relative(file.path))}`,
    typeof description === "string" && plain(description),
    kind === "AgentModel" && code([spec?.provider, spec?.model].filter(Boolean).map(toText).join("/")),
  );
}

export const MOCK_HELP =
  "The project has no model named `default`, so the **mock model** answers. It echoes the prompt, fills the schema or picks the first signal.";

export const FILTER_HELP: Record<string, string> = {
  default: "`default: value` stands in for what is unset, null or empty. `false` and `0` stay.",
  optional: "Null in place of what is unset. Unlike `default`, it keeps what is empty.",
  json: "The value as JSON. `json: 2` indents it.",
  parse_json: "The value that a JSON text stands for.",
  size: "The length of a text or a list.",
  join: '`join: ", "` makes one text of a list.',
  split: '`split: ","` makes a list of a text.',
  map: '`map: "field"` takes that field of each item.',
  where: '`where: "field", value` keeps the items whose field has that value.',
  first: "A list's first item.",
  last: "A list's last item.",
  truncate: "`truncate: 100` shortens a text to that many characters.",
  replace: '`replace: "old", "new"` replaces each occurrence.',
  append: '`append: "text"` adds to the end.',
  strip: "Removes white space from both ends.",
  upcase: "In capitals.",
  downcase: "In small letters.",
  swapcase: "Capitals become small letters, and small letters capitals.",
  capitalize: "A capital first, then small letters.",
  number_of_words: "How many words a text has.",
  slice: "`slice: 2, 5` takes five characters or items, after the first two.",
  insert: '`insert: 3, "text"` adds after the third character. A negative place counts from the end.',
  plus: "`plus: 1` adds.",
  minus: "`minus: 1` subtracts.",
  times: "`times: 2` multiplies.",
  divided_by: "`divided_by: 2` divides.",
  round: "`round: 2` rounds to that many decimals.",
  date: '`date: "%Y-%m-%d"` formats a date, in UTC.',
};

export const SIGNAL_HELP: Record<string, string> = {
  default: "The route when the step succeeds, or when no other route matches its value.",
  error: "The route for any failure that has none of its own. `error` is then a name.",
  timeout: "The route when the step runs out of time.",
  parse_error: "The route when the answer is not in the form asked for.",
  exhausted: "The route once the step has had its `max_visits`, or a Loop its rounds.",
  max_iterations: "The route when the agent has used its turns without finishing.",
  budget_exceeded: "The route when the agent has used its `token_budget` without finishing.",
  aborted: "The route when the supervisor or a person aborts the agent.",
  END: "Ends this path. What the step passes on becomes the run's output.",
};
