import * as z from "zod";
import { DOCUMENT_SCHEMAS } from "../../language/documents/registry.ts";
import { CHECKS } from "../../language/problems.ts";
import { jsonSchema } from "../../language/schema/json-schema.ts";
import { roleOf } from "../../language/schema/roles.ts";
import { choicesOf, formsOf, helpOf, keysOf } from "../../language/schema/walk.ts";
import { anyStepSchema } from "../../language/steps/definition.ts";
import { definitionOf, STEP_KINDS } from "../../language/steps/registry.ts";

export const NOTICE = "<!-- Generated from the definitions by `npm run schemas`. -->";
const TYPE_NAMES: Record<string, string> = {
  string: "text",
  object: "mapping",
  record: "mapping",
  unknown: "any",
};

export function table(head: string[], rows: string[][]): string {
  const lines = [head, head.map(() => "---"), ...rows];
  return lines
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

function isJsonSchema(schema: z.ZodType): boolean {
  return "minItems" in keysOf(schema);
}

function typeOf(schema: z.ZodType): string {
  if (isJsonSchema(schema)) return "JSON Schema";
  const types = formsOf(schema).map((form) => {
    const role = roleOf(form);
    if (role === "template" || role === "condition" || role === "step") return role;
    if (form instanceof z.ZodEnum || form instanceof z.ZodLiteral)
      return choicesOf(form)
        .map((choice) => `\`${String(choice as string)}\``)
        .join(", ");
    if (form instanceof z.ZodArray) return "list";
    return form instanceof z.ZodUnion ? "text" : (TYPE_NAMES[form.def.type] ?? form.def.type);
  });
  return [...new Set(types)].join(" or ");
}

/** The mapping inside a field, whether the field is that mapping or a list or table of them. */
function inside(schema: z.ZodType): { suffix: string; schema: z.ZodType } {
  for (const form of Object.keys(keysOf(schema)).length > 0 ? [] : formsOf(schema)) {
    if (form instanceof z.ZodArray) return { suffix: "[]", schema: form.element as z.ZodType };
    if (form instanceof z.ZodRecord) return { suffix: ".*", schema: form.valueType as z.ZodType };
  }
  return { suffix: "", schema };
}

function rowsOf(schema: z.ZodType, leftOut: string[] = [], prefix = ""): string[][] {
  return Object.entries(keysOf(schema))
    .filter(([key]) => !leftOut.includes(key))
    .flatMap(([key, field]) => {
      const inner = inside(field);
      const row = [
        `\`${prefix}${key}\`${field instanceof z.ZodOptional ? "" : " (required)"}`,
        typeOf(field),
        helpOf(field) ?? "",
      ];
      return [
        row,
        ...(isJsonSchema(inner.schema) ? [] : rowsOf(inner.schema, [], `${prefix}${key}${inner.suffix}.`)),
      ];
    });
}

export function referencePage(): string {
  const head = ["Key", "Value", "Meaning"];
  const common = Object.keys(keysOf(anyStepSchema));
  const steps = STEP_KINDS.map((kind) => {
    const { help, schema, failures = [] } = definitionOf(kind);
    const routed =
      failures.length > 0
        ? ` Besides \`error\`, it can route ${failures.map((signal) => `\`${signal}\``).join(", ")}.`
        : "";
    return `### ${kind}\n\n${help}${routed}\n\n${table(head, rowsOf(schema, common))}`;
  });
  const documents = Object.entries(DOCUMENT_SCHEMAS).map(
    ([kind, schema]) =>
      `### ${kind}\n\n${schema.description}\n\n${table(head, rowsOf(keysOf(schema).spec as z.ZodType))}`,
  );
  return [
    "# Reference",
    NOTICE,
    "## Documents",
    `Every document has these keys. The tables below give its \`spec\`.\n\n${table(head, rowsOf(DOCUMENT_SCHEMAS.Workflow, ["kind", "spec"]))}`,
    ...documents,
    "## Steps",
    `Every step has an \`id\`, a \`kind\` and these keys.\n\n${table(head, rowsOf(anyStepSchema, ["id", "kind"]))}`,
    ...steps,
    "## JSON Schema",
    `A schema may use these keywords of draft 2020-12: ${Object.keys(keysOf(jsonSchema))
      .map((key) => `\`${key}\``)
      .join(", ")}.\n`,
  ].join("\n\n");
}

export function checksPage(): string {
  const rows = Object.entries(CHECKS).map(([code, [severity, meaning]]) => [
    `\`${code}\``,
    severity,
    meaning,
  ]);
  const intro =
    "The editor and `agentgraph check` report the same problems. An error stops a run; a warning does not.";
  return `# Checks\n\n${NOTICE}\n\n${intro}\n\n${table(["Code", "Severity", "Meaning"], rows)}\n`;
}
