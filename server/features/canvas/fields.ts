/** A schema and a value, as the fields of a form. Only what is set is opened up, so a recursive schema ends. */
import * as z from "zod";
import { isObject, type Json, own } from "../../../language/json.ts";
import type { Role } from "../../../language/schema/roles.ts";
import { childSchema, choicesOf, formsOf, helpOf, keysOf, roleIn } from "../../../language/schema/walk.ts";
import type { Control, Field, FieldPath } from "../../../protocol/canvas.ts";

/** What a field of that role can name. Undefined for free text. */
export type OptionsFor = (role: Role, path: FieldPath) => string[] | undefined;

const PROSE =
  /^(?:system|prompt|steering|template|response|message|text|content|body|code|query|note|criteria|description)$/;
const isJsonSchema = (form: z.ZodType): boolean => "$defs" in keysOf(form);

function shapeOf(form: z.ZodType): string {
  if (form instanceof z.ZodArray) return "list";
  return form instanceof z.ZodObject || form instanceof z.ZodRecord ? "mapping" : "scalar";
}

/** Of a union's forms, the one that the value has, or else the first. */
function formFor(schema: z.ZodType, value: Json | undefined): z.ZodType {
  const shape = Array.isArray(value) ? "list" : isObject(value) ? "mapping" : "scalar";
  const forms = formsOf(schema);
  const form =
    (value === undefined ? undefined : forms.find((one) => shapeOf(one) === shape)) ?? forms[0] ?? schema;
  return form instanceof z.ZodNullable ? (form.unwrap() as z.ZodType) : form;
}

const isRequired = (schema: z.ZodType): boolean => !schema.safeParse(undefined).success;

function initialOf(schema: z.ZodType): Json {
  const form = formFor(schema, undefined);
  if (form instanceof z.ZodArray) return [initialOf(form.element as z.ZodType)];
  if (form instanceof z.ZodNumber) return Math.max(1, form.minValue ?? 1);
  if (shapeOf(form) === "scalar") return choicesOf(form)[0] ?? "";
  if (isJsonSchema(form)) return { type: "string" };
  const needed = Object.entries(keysOf(form)).filter(([, field]) => isRequired(field));
  return Object.fromEntries(needed.map(([key, field]) => [key, initialOf(field)]));
}

function scalarControl(
  schema: z.ZodType,
  value: Json | undefined,
  path: FieldPath,
  optionsFor: OptionsFor,
): Control {
  const [role, form, key] = [roleIn(schema), formFor(schema, value), String(path.at(-1))];
  const named = role && optionsFor(role, path);
  if (named) return { type: "choice", options: named, isOpen: true, isFile: role === "file" || undefined };
  const choices = role ? [] : choicesOf(schema);
  if (choices.length > 0 && choicesOf(form).length > 0)
    return { type: "choice", options: choices, isOpen: false };
  if (form instanceof z.ZodNumber && typeof value !== "string") return { type: "number" };
  if (!role && !(form instanceof z.ZodString)) return { type: "any" };
  return {
    type: "text",
    isLong: PROSE.test(key) || (typeof value === "string" && value.includes("\n")),
    names:
      role === "template" ? "template" : role === "condition" || role === "expression" ? "bare" : undefined,
  };
}

function controlOf(
  schema: z.ZodType,
  value: Json | undefined,
  path: FieldPath,
  optionsFor: OptionsFor,
): Control {
  const form = formFor(schema, value);
  if (form instanceof z.ZodObject) {
    const fields = isObject(value) ? fieldsOf(form, value, path, optionsFor) : [];
    return {
      type: "group",
      fields,
      initial: isJsonSchema(form) ? { type: "object", properties: {} } : initialOf(form),
    };
  }
  const isList = Array.isArray(value) || form instanceof z.ZodArray;
  if (!isList && !isObject(value) && !(form instanceof z.ZodRecord))
    return scalarControl(schema, value, path, optionsFor);
  const item = childSchema(form, isList ? 0 : "") ?? z.unknown();
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isObject(value) ? value : {});
  return {
    type: isList ? "list" : "mapping",
    fields: entries.map(([key, inner]) => ({
      ...fieldOf(item, inner, [...path, key], optionsFor),
      help: undefined,
    })),
    initial: isList ? [initialOf(item)] : {},
    item: initialOf(item),
  };
}

/** For a field that takes one value or a structure: a start for the form that it does not have now. */
function otherFormOf(schema: z.ZodType, isScalar: boolean): Json | undefined {
  const forms = formsOf(schema);
  if (roleIn(schema) === "template" && forms[0] instanceof z.ZodUnknown) return isScalar ? {} : "";
  const other = forms.find((form) => (shapeOf(form) === "scalar") !== isScalar);
  return other && initialOf(other);
}

function fieldOf(schema: z.ZodType, value: Json | undefined, path: FieldPath, optionsFor: OptionsFor): Field {
  const control = controlOf(schema, value, path, optionsFor);
  const isScalar = !("fields" in control);
  return {
    path,
    help: helpOf(schema),
    isRequired: isRequired(schema),
    // What a step's block is mostly about: its texts, and what it names.
    isMain: isScalar && path.length === 2 && roleIn(schema) !== undefined,
    value: isScalar ? value : undefined,
    isSet: value !== undefined,
    otherForm: otherFormOf(schema, isScalar),
    control,
  };
}

/** Lists of steps are left out: they are edited on the canvas. */
export function fieldsOf(
  schema: z.ZodType,
  value: Json | undefined,
  path: FieldPath,
  optionsFor: OptionsFor,
): Field[] {
  return Object.entries(keysOf(schema)).flatMap(([key, field]) => {
    const item = childSchema(field, 0);
    if (item && roleIn(item) === "step") return [];
    return fieldOf(field, isObject(value) ? own(value, key) : undefined, [...path, key], optionsFor);
  });
}
