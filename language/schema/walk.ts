/** Follows a value down its zod schema. */
import * as z from "zod";
import { isObject, type Json, own } from "../json.ts";
import { derived } from "../remembered.ts";
import type { Path } from "../yaml/tree.ts";
import { type Role, roleOf } from "./roles.ts";

/** The forms that a value may take, with optionality and unions opened up. */
export const formsOf: (schema: z.ZodType) => z.ZodType[] = derived((schema) => {
  if (roleOf(schema)) return [schema];
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodLazy)
    return formsOf(schema.unwrap() as z.ZodType);
  if (schema instanceof z.ZodUnion) return (schema.options as z.ZodType[]).flatMap(formsOf);
  return [schema];
});

export const roleIn = derived((schema: z.ZodType) => formsOf(schema).map(roleOf).find(Boolean));

export function helpOf(schema: z.ZodType): string | undefined {
  return schema.description ?? formsOf(schema).find((form) => form.description)?.description;
}

export function keysOf(schema: z.ZodType): Record<string, z.ZodType> {
  const object = formsOf(schema).find((form) => form instanceof z.ZodObject);
  return object?.shape ?? {};
}

/** The schema of the keys of a mapping whose keys the author chooses. */
export const freeKeyOf = derived(
  (schema: z.ZodType) =>
    formsOf(schema).find((form) => form instanceof z.ZodRecord)?.keyType as z.ZodType | undefined,
);

export function childSchema(schema: z.ZodType, key: string | number): z.ZodType | undefined {
  for (const form of formsOf(schema)) {
    if (form instanceof z.ZodUnknown && roleOf(form) === "template") return form;
    if (typeof key === "number") {
      if (form instanceof z.ZodArray) return form.element as z.ZodType;
    } else if (form instanceof z.ZodObject) return own(form.shape as Record<string, z.ZodType>, key);
    else if (form instanceof z.ZodRecord) return form.valueType as z.ZodType;
  }
  return undefined;
}

export function schemaAt(schema: z.ZodType, path: Path): z.ZodType | undefined {
  return path.reduce<z.ZodType | undefined>((parent, key) => parent && childSchema(parent, key), schema);
}

export function choicesOf(schema: z.ZodType): Json[] {
  return formsOf(schema).flatMap((form): Json[] => {
    if (form instanceof z.ZodEnum) return form.options;
    if (form instanceof z.ZodLiteral) return [...form.values] as Json[];
    return form instanceof z.ZodBoolean ? [true, false] : [];
  });
}

/** A text that has a role. */
export interface Use {
  role: Role;
  text: string;
  path: Path;
  onKey?: boolean;
}

/** Finds the texts with a role, in an invalid value too. Steps are left to their own schemas. */
export function usesIn(schema: z.ZodType, value: Json, path: Path = [], uses: Use[] = []): Use[] {
  if (typeof value === "string") {
    const role = roleIn(schema);
    if (role) uses.push({ role, text: value, path });
  } else if (Array.isArray(value)) {
    const item = childSchema(schema, 0);
    if (item && roleIn(item) !== "step")
      value.forEach((child, index) => usesIn(item, child, [...path, index], uses));
  } else if (isObject(value)) {
    const freeKey = freeKeyOf(schema);
    const role = freeKey && roleIn(freeKey);
    for (const [key, child] of Object.entries(value)) {
      if (role) uses.push({ role, text: key, path: [...path, key], onKey: true });
      const inner = childSchema(schema, key);
      if (inner) usesIn(inner, child, [...path, key], uses);
    }
  }
  return uses;
}
