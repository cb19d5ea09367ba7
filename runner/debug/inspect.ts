/** The names of a live visit, as a person may see and change them. */
import { isDeepStrictEqual } from "node:util";
import { isObject, type Json, type JsonObject, own, valueAt } from "../../language/json.ts";
import { isReservedName, resultName } from "../../language/names.ts";
import { parseJson } from "../../language/parse-json.ts";
import { UserError } from "../../language/problems.ts";
import { compileCondition } from "../../language/templates/condition.ts";
import {
  conditionHolds,
  evaluateExpression,
  type Names,
  renderValue,
} from "../../language/templates/render.ts";
import { hasTemplate } from "../../language/templates/template.ts";
import { MASK } from "../../protocol/events.ts";
import { scopesFor } from "../engine/scheduler.ts";
import { type LiveVisit, stackOf } from "./threads.ts";

/** Their fields are names too. */
const HOLDERS = ["input", "args"];

function fieldsOf(value: Json | undefined): string[] {
  return isObject(value) ? Object.keys(value).filter((field) => !isReservedName(field)) : [];
}

export function namesOf(visit: LiveVisit): JsonObject {
  const { names } = visit.task;
  const written = stackOf(visit)
    .flatMap(({ frame }) => scopesFor(frame.workflow).names)
    .filter((name) => !name.includes("."));
  const fields = HOLDERS.flatMap((holder) => fieldsOf(names.get(holder)));
  const known = new Set(["previous", "args", "item", "index", "input", "steps", ...written, ...fields]);
  const entries = [...known, "history", "user", "run"].map((name) => [name, names.get(name)]);
  const values = Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
  return visit.run.journal.masker.value(values);
}

/** An expression, a condition or a template. It reads masked values, so that no filter can disguise a credential. */
export function evaluate(visit: LiveVisit, text: string): Json {
  const values = namesOf(visit);
  const names: Names = { get: (name) => own(values, name), step: (id) => valueAt(values, ["steps", id]) };
  if (hasTemplate(text)) return renderValue(text, names);
  return compileCondition(text).test ? conditionHolds(text, names) : evaluateExpression(text, names);
}

function valueOf(visit: LiveVisit, text: string): Json {
  try {
    return parseJson(text);
  } catch {
    try {
      return evaluate(visit, text);
    } catch (error) {
      throw new UserError(
        `Write JSON, such as "text" in quotes, or an expression. ${(error as Error).message}`,
      );
    }
  }
}

function withValueAt(whole: Json | undefined, [field, ...rest]: string[], value: Json): Json {
  if (field === undefined) return value;
  const inner = withValueAt(valueAt(whole, [field]), rest, value);
  return Array.isArray(whole)
    ? whole.with(Number(field), inner)
    : { ...(whole as JsonObject), [field]: inner };
}

/** A field of the input or of the arguments has two names, which stay in step unless a step has written one. */
function withAliases(name: string, value: Json, names: Names): JsonObject {
  const isAlias = (holder: string, field: string): boolean =>
    fieldsOf(names.get(holder)).includes(field) &&
    isDeepStrictEqual(valueAt(names.get(holder), [field]), names.get(field));
  const aliases = HOLDERS.includes(name)
    ? fieldsOf(value)
        .filter((field) => isAlias(name, field) || names.get(field) === undefined)
        .map((field) => [field, valueAt(value, [field])])
    : HOLDERS.filter((holder) => isAlias(holder, name)).map((holder) => [
        holder,
        withValueAt(names.get(holder), [name], value),
      ]);
  return { ...(Object.fromEntries(aliases) as JsonObject), [name]: value };
}

/** Gives the new value, masked. */
export function edit(visit: LiveVisit, path: string[], text: string): Json {
  const { run, frame, task } = visit;
  if (!visit.release)
    throw new UserError(`"${task.id}" has begun. Change names in the step that is stopped.`);
  const value = valueOf(visit, text);
  if (JSON.stringify(value).includes(MASK))
    throw new UserError(`${MASK} stands for a hidden value. Change the fields around it one by one.`);
  const [name = "", id, ...inside] = path;
  if (name === "steps" && id === undefined) throw new UserError("Change one step's result at a time.");
  if (HOLDERS.includes(name) && id === undefined && isObject(task.names.get(name)) && !isObject(value))
    throw new UserError(`"${name}" must stay an object.`);
  const names =
    name === "steps" && id !== undefined
      ? { [resultName(id)]: withValueAt(task.names.step(id), inside, value) }
      : withAliases(name, withValueAt(task.names.get(name), path.slice(1), value), task.names);
  run.journal.record({ type: "names.edited", key: task.key, step: frame.qualifier + task.id, names });
  task.edit(names);
  return valueAt(namesOf(visit), path) ?? null;
}
