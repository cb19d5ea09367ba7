import type { Json, JsonObject } from "../../language/json.ts";
import { modelOp as definition, type ModelOpStep, MOST_LISTED } from "../../language/steps/model-op.ts";
import { renderValue } from "../../language/templates/render.ts";
import { callData, whole } from "../data/call.ts";
import { Table } from "../data/table.ts";
import type { Executor } from "./executor.ts";

export const modelOp: Executor<ModelOpStep> = {
  async run(step, context) {
    const { model, operation, limit = MOST_LISTED + 1, order } = step.record;
    const request = renderValue(step.record, context.names) as JsonObject;
    const { record_id: id = null, payload = null, filters = {} } = request;
    const operations: Record<typeof operation, (table: Table) => Promise<Json>> = {
      create: (table) => table.create(payload),
      read: (table) => table.read(id),
      list: async (table) =>
        whole(await table.list(filters, limit, order), MOST_LISTED, 'Add "filters" or a "limit".'),
      update: (table) => table.update(id, payload),
      delete: (table) => table.delete(id),
    };
    const result = await callData(
      context,
      request,
      `table ${model}`,
      definition.changesStore?.(step) === true,
      (queries) => operations[operation](new Table(queries, model, context.resources.table(model))),
    );
    return { result };
  },
};
