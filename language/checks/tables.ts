import type { Field, TableSpec } from "../documents/model-definition.ts";
import type { Node } from "../graph/graph.ts";
import { isObject, type Json } from "../json.ts";
import { type Finding, under } from "../problems.ts";
import type { Document } from "../project/document.ts";
import type { Project } from "../project/project.ts";
import { tableNamed } from "../project/tables.ts";
import type { ModelOpStep } from "../steps/model-op.ts";
import { quoteAll } from "../suggest.ts";
import { fieldsIn, fillsItself, keyOf, missingFields, noSuchField, valueFault } from "../table.ts";
import { hasTemplate } from "../templates/template.ts";
import type { Path } from "../yaml/tree.ts";
import { stepPath } from "./routes.ts";

function checkField(field: Field, table: TableSpec): Finding[] {
  const { name, type, enum_values, primary_key } = field;
  const findings: Finding[] = [];
  const first = fieldsIn(table).find((other) => other.name === name) as Field;
  if (first !== field) {
    const message = table.fields.includes(first)
      ? `A field above is also named "${name}".`
      : 'A table without a primary key has an "id" already. Add "primary_key: true" to this one.';
    findings.push({ code: "duplicate-name", path: ["name"], message });
  }
  if (primary_key && keyOf(table) !== field)
    findings.push({ code: "invalid-value", path: ["primary_key"], message: "A table has one primary key." });
  if (type === "enum" && !enum_values)
    findings.push({ code: "missing-key", path: ["type"], message: 'An enum needs "enum_values".' });
  if (type !== "enum" && enum_values)
    findings.push({
      code: "unknown-key",
      path: ["enum_values"],
      onKey: true,
      message: 'Only "type: enum" takes "enum_values".',
    });
  const message =
    field.default === undefined || fillsItself(field) ? undefined : valueFault(field, field.default);
  return message ? [...findings, { code: "invalid-value", path: ["default"], message }] : findings;
}

export function checkTable(table: TableSpec): Finding[] {
  return table.fields.flatMap((field, index) =>
    checkField(field, table).map((finding) => under(["spec", "fields", index], finding)),
  );
}

function checkValue(field: Field, value: Json | undefined, path: Path): Finding[] {
  const isKnown = value !== undefined && !(typeof value === "string" && hasTemplate(value));
  const message = isKnown ? valueFault(field, value) : undefined;
  return message ? [{ code: "invalid-value", path, message }] : [];
}

function checkRecordStep(node: Node, { record }: ModelOpStep, table: TableSpec): Finding[] {
  const { model, operation } = record;
  const part = operation === "list" ? "filters" : "payload";
  const values = record[part];
  const path = stepPath(node, "record", part);
  const findings = checkValue(keyOf(table), record.record_id, stepPath(node, "record", "record_id"));
  if (!isObject(values)) return findings;
  for (const [name, value] of Object.entries(values)) {
    const field = fieldsIn(table).find((known) => known.name === name);
    if (!field)
      findings.push({
        code: "unknown-field",
        path: [...path, name],
        onKey: true,
        ...noSuchField(model, table, name),
      });
    else if (part === "payload" || value !== null)
      findings.push(...checkValue(field, value, [...path, name]));
  }
  const missing = operation === "create" ? missingFields(table, values) : [];
  // A misspelt field is most likely the missing one.
  if (missing.length === 0 || findings.some(({ replacement }) => replacement)) return findings;
  return [
    ...findings,
    { code: "missing-key", path, onKey: true, message: `"${model}" also needs ${quoteAll(missing)}.` },
  ];
}

/** What a workflow's `ModelOp` steps say of their tables. */
export function checkRecordSteps(document: Document, project: Project): Finding[] {
  return document.steps.flatMap((node) => {
    const step =
      node.step.kind === "ModelOp" ? (node.step.typed?.data as ModelOpStep | undefined) : undefined;
    const table = step && tableNamed(step.record.model, document, project);
    return table ? checkRecordStep(node, step, table) : [];
  });
}
