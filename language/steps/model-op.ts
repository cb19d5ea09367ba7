import * as z from "zod";
import { reference, template, templates } from "../schema/roles.ts";
import type { ValueType } from "../schema/types.ts";
import { recordType } from "../table.ts";
import { type StepDefinition, stepSchema, type TypeContext } from "./definition.ts";
import { checkOperation, type OperationKeys } from "./operations.ts";

export const MOST_LISTED = 10_000;

const byField = z.union([z.record(z.string(), templates), template]).optional();

const schema = stepSchema(z.literal("ModelOp"), {
  record: z
    .strictObject({
      model: reference("ModelDefinition").describe("The `ModelDefinition` of the table."),
      operation: z.enum(["create", "read", "list", "update", "delete"]).describe("What to do."),
      record_id: z
        .union([template, z.number()])
        .optional()
        .describe("For `read`, `update` and `delete`: the value of the record's primary key."),
      payload: byField.describe(
        "For `create` and `update`: values by field, or one template that gives them all.",
      ),
      filters: byField.describe("For `list`: the values that the records must have, by field."),
      order: z
        .enum(["oldest", "newest"])
        .optional()
        .describe("For `list`: which come first. The default is `oldest`."),
      limit: z
        .int()
        .min(1)
        .max(MOST_LISTED)
        .optional()
        .describe("For `list`: gives only the first so many. Without it, more than 10,000 fail the step."),
    })
    .describe("The records to read or change."),
});

export type ModelOpStep = z.infer<typeof schema>;

const OPERATIONS: Record<ModelOpStep["record"]["operation"], OperationKeys> = {
  create: { needs: ["payload"] },
  read: { needs: ["record_id"] },
  list: { needs: [], takes: ["filters", "order", "limit"] },
  update: { needs: ["record_id", "payload"] },
  delete: { needs: ["record_id"] },
};

function resultType({ record }: ModelOpStep, context: TypeContext): ValueType {
  const table = context.table(record.model);
  const one = table && recordType(table);
  return record.operation === "list" ? { type: "array", items: one } : one;
}

export const modelOp: StepDefinition<ModelOpStep> = {
  schema,
  help: "Creates, reads, lists, updates or deletes a table's records. The result is the record, or null if none has that id; for `list`, a list of them.",
  icon: "table",
  blocks: ["record"],
  snippet: ["record:", "  model: ${2:table}", "  operation: ${3|list,create,read,update,delete|}"],
  changesStore: ({ record }) => !["read", "list"].includes(record.operation),
  resultType,
  summary: ({ record }) => `${record.operation} ${record.model}`,
  check: ({ record }) => checkOperation("record", record, record.operation, OPERATIONS),
};
