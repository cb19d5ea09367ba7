import type { TextEdit as LspEdit, WorkspaceEdit } from "vscode-languageserver";
import type { DocumentKind } from "../../language/documents/registry.ts";
import { nameTypesOf } from "../../language/graph/name-types.ts";
import { isReservedName } from "../../language/names.ts";
import { type TextEdit, UserError } from "../../language/problems.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { compiledOf } from "../../language/schema/check-uses.ts";
import { NAME_PATTERN } from "../../language/schema/roles.ts";
import { END } from "../../language/steps/definition.ts";
import { quoteAll } from "../../language/suggest.ts";
import { addEntry, writeScalar } from "../../language/yaml/edits.ts";
import { locate } from "../../language/yaml/tree.ts";
import { keyOf, pathOf, rangeOf, uriOf } from "../places.ts";
import type { Opened } from "../workspace.ts";
import { inputFieldsOf } from "../../language/graph/input-fields.ts";
import { type ScriptRead, scriptReads } from "./script-reads.ts";
import { occurrenceIn, occurrencesOf, type Symbol } from "./symbols.ts";
import { argumentsAt } from "../../language/graph/tools.ts";
import { stepsById, stepsOf } from "../../language/graph/workflow.ts";
import { fieldsOf } from "../../language/schema/types.ts";

/** Liquid would read these as its own words. */
const KEYWORDS = /^(?:nil|null|empty|blank|and|or|not|contains|matches|forloop)$/;
const RESOURCE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u;

function objection({ type, owner, name: old }: Symbol, name: string, project: Project): string | undefined {
  const { workflow, kind, file } = owner;
  const pattern = type === "resource" ? RESOURCE_NAME : NAME_PATTERN;
  if (!pattern.test(name) || writeScalar(name) !== name)
    return 'Use letters, digits, "_" and "-", start with a letter, and avoid YAML\'s own words.';
  if (type === "resource")
    return project.find(kind as DocumentKind, name, file).length > 0
      ? `A ${kind} already has that name.`
      : undefined;
  if (type === "step")
    return name === END || (workflow && stepsById(workflow).has(name)) ? "That id is taken." : undefined;
  const parameters = (workflow ? stepsOf(workflow) : [])
    .flatMap((node) => argumentsAt(node, []))
    .flatMap((call) => Object.keys(fieldsOf(call)));
  if (parameters.includes(old))
    return `"${old}" is a tool's argument, which prompts and scripted turns may also name.`;
  if (parameters.includes(name)) return "A tool has an argument of that name.";
  if (isReservedName(name) || KEYWORDS.test(name)) return "That is a built-in name.";
  const local = new RegExp(String.raw`\{%-?\s*(?:for|assign|capture|increment|decrement)\s+${name}[\s=%]`);
  if (workflow && stepsOf(workflow).some(({ step }) => step.uses.some(({ text }) => local.test(text))))
    return "A template has its own name like that.";
  const types = workflow && nameTypesOf(workflow);
  return workflow &&
    (types?.writers.has(name) || types?.isInputField(name) || inputFieldsOf(workflow).includes(name))
    ? "That name is taken."
    : undefined;
}

/** An agent that names no model uses `default`, and would fall to the mock once that has another name. */
function implicitModelEdits(
  document: Document,
  { name, owner }: Symbol,
  newName: string,
  project: Project,
): TextEdit[] {
  if (
    owner.kind !== "AgentModel" ||
    name !== "default" ||
    project.find("AgentModel", name, document.file)[0] !== owner
  )
    return [];
  const { file, yaml, references } = document;
  return references.flatMap(
    ({ unwrittenIn }) =>
      (unwrittenIn && addEntry(file.text, locate(yaml.root, unwrittenIn), ["model"], newName)) ?? [],
  );
}

/** Whether the name stands in text that could not be understood. */
function mayHide({ isReadable, file, yaml, uses, steps: nodes }: Document, name: string): boolean {
  if (!isReadable) return file.text.slice(yaml.start, yaml.end).includes(name);
  const steps = nodes.map(({ step }) => step);
  return (
    steps.some(({ kind, value }) => !kind && JSON.stringify(value).includes(name)) ||
    [...uses, ...steps.flatMap((step) => step.uses)].some(
      (use) => use.text.includes(name) && compiledOf(use)?.fault,
    )
  );
}

/** The edits in the YAML files. Refuses, rather than do half the job or change what a workflow means. */
export function renameInYaml(opened: Opened, offset: number, newName: string): WorkspaceEdit {
  const { project } = opened;
  const symbol = occurrenceIn(opened, offset)?.symbol;
  if (!symbol) throw new UserError("Only a step, a name or a resource can be renamed.");
  if (newName === symbol.name) return {};
  const reason = objection(symbol, newName, project);
  if (reason) throw new UserError(`Cannot rename to "${newName}". ${reason}`);
  const { occurrences, documents } = occurrencesOf(symbol, project);
  const broken = documents.find((document) => mayHide(document, symbol.name));
  if (broken) {
    const file = project.relative(broken.file.path);
    throw new UserError(`${file} has an error that could hide a use of "${symbol.name}". Fix it first.`);
  }

  const changes: Record<string, LspEdit[]> = {};
  const add = ({ file }: Document, edit: TextEdit): void => {
    (changes[uriOf(file.path)] ??= []).push({ range: rangeOf(file, edit), newText: edit.text });
  };
  for (const { document, span } of occurrences) add(document, { ...span, text: newName });
  for (const document of documents) {
    const edits = new Map(
      implicitModelEdits(document, symbol, newName, project).map((edit) => [edit.start, edit]),
    );
    for (const edit of edits.values()) add(document, edit);
  }
  return { changes };
}

/** Also refuses where a script would go on reading the old name, or could not read the new one. */
export async function rename(opened: Opened, offset: number, newName: string): Promise<WorkspaceEdit> {
  const { project } = opened;
  const edit = renameInYaml(opened, offset, newName);
  const symbol = occurrenceIn(opened, offset)?.symbol;
  if (!symbol || !edit.changes) return edit;
  const edited = new Set(
    Object.entries(edit.changes).flatMap(([uri, edits]) => edits.map(({ range }) => keyOf({ uri, range }))),
  );
  const reads = await scriptReads(symbol, project);
  const placesOf = (some: ScriptRead[]): string => {
    const lines = some.map(
      ({ location: { uri, range } }) => `${project.relative(pathOf(uri))}:${range.start.line + 1}`,
    );
    return quoteAll([...new Set(lines)], 5);
  };
  const dotted = newName.includes("-") ? reads.filter(({ followsDot }) => followsDot) : [];
  if (dotted.length > 0) {
    const advice = `Use "_", or write ["${symbol.name}"] there first.`;
    throw new UserError(
      `A script would take the "-" in "${newName}" for a minus, at ${placesOf(dotted)}. ${advice}`,
    );
  }
  const missed = reads.filter(({ location }) => !edited.has(keyOf(location)));
  if (missed.length > 0) {
    const advice = "Write the new name there and save, then rename.";
    throw new UserError(
      `A script reads "${symbol.name}" at ${placesOf(missed)}, which rename cannot change. ${advice}`,
    );
  }
  return edit;
}
