import * as z from "zod";
import type { Json } from "../json.ts";

/** The kinds of document that others name. */
export const RESOURCE_KINDS = [
  "AgentModel",
  "Connection",
  "Knowledge",
  "ModelDefinition",
  "Workflow",
] as const;
export type ResourceKind = (typeof RESOURCE_KINDS)[number];

/** What a field's text means. Checks, completion, rename and snapshots all find their fields by this. */
export type Role =
  | "template"
  | "condition"
  | "expression"
  | "regex"
  /** Code, whose lines the snapshot places. */
  | "script"
  /** May hold `${NAME}`. */
  | "expandable"
  /** A whole step, whose schema depends on its kind. */
  | "step"
  | "step-id"
  | "step-reference"
  /** A step that an agent may call. */
  | "tool-reference"
  /** A tool as the model knows it, which for a step is its id. */
  | "tool-name"
  /** A step, or `END`. */
  | "route-target"
  | "signal"
  /** A path in the project, whose text goes into the snapshot. */
  | "file"
  /** A name that the step writes. */
  | "written-name"
  | ResourceKind;

const roles = new WeakMap<z.core.$ZodTypeDef, Role>();

/** The role goes with the definition, which `.describe()` shares between its copies. */
export function withRole<Schema extends z.ZodType>(role: Role, schema: Schema): Schema {
  roles.set(schema.def, role);
  return schema;
}

export function roleOf(schema: z.ZodType): Role | undefined {
  return roles.get(schema.def);
}

/** Any value. The parser gives only JSON, so nothing needs to be walked. */
export function anyValue(): z.ZodType<Json> {
  return z.unknown().refine((value) => value !== undefined) as z.ZodType<Json>;
}

export const NAME_PATTERN = /^[\p{L}_][\p{L}\p{N}_-]*$/u;
const name = (): z.ZodString =>
  z.string().regex(NAME_PATTERN, 'Use letters, digits, "_" and "-", and start with a letter.');

export const template = withRole("template", z.string());
/** Text, or a structure in which every text is a template. */
export const templates = withRole("template", anyValue());
export const condition = withRole("condition", z.union([z.string(), z.boolean()]));
export const expression = withRole("expression", z.string());
export const regex = withRole("regex", z.string());
export const expandable = withRole("expandable", z.string());
export const file = withRole("file", z.string().min(1));
export const inlineSteps = z.array(withRole("step", anyValue())).min(1);
export const toolName = withRole("tool-name", z.string());
export const stepId = withRole("step-id", name());
export const stepReference = withRole("step-reference", z.string());
export const writtenName = withRole("written-name", name());
export const scalar = z.union([z.string(), z.number(), z.boolean()]);
export const signal = withRole("signal", z.union([z.string(), z.number(), z.boolean()]));

export function reference(kind: ResourceKind): z.ZodString {
  return withRole(kind, z.string().min(1));
}

export function oneOrMore<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodUnion<[Schema, z.ZodArray<Schema>]> {
  return z.union([schema, z.array(schema).min(1)]);
}

/** At most a day, which also keeps it inside what a timer can count. */
export const seconds = z.number().positive().max(86_400);
