/** v2's `db` tool. A table here finds a record by its key, so any other `where` takes a step before. */
import { type JsonObject, toText } from "../../json.ts";
import type { Field } from "../field.ts";
import { objectOr } from "./agents.ts";
import type { Body, Flow, Step } from "./flow.ts";

function columnsOf(flow: Flow, model: string | undefined, flag: string): string[] {
  const table = flow.catalog.ofKind("ModelDefinition").find(({ name }) => name === model);
  return (table?.spec.at("fields").items() ?? [])
    .filter((field) => field.at(flag).flag())
    .map((field) => field.at("name").text() ?? "");
}

/** Holds back a workflow that could do more with the table here than in tuvl. */
export function guardTable(flow: Flow, field: Field): void {
  const model = field.text()?.replace(/@.*/, "") ?? "";
  if (flow.tables.length > 0 && !flow.tables.includes(model))
    flow.hold(
      field,
      `tuvl refuses \`${model}\`, which is not among the workflow's tables`,
      "Check that it may use that table",
    );
  if (columnsOf(flow, model, "secure").length > 0)
    flow.hold(
      field,
      `The \`secure\` fields of \`${model}\` would show in traces, and could reach a model`,
      "Keep them from its agents and limit its `access`",
    );
}

function list(flow: Flow, step: Step, tool: Field, record: object): Step[] {
  const [orders, limit] = [tool.at("order_by").items(), tool.at("limit").number()];
  const order = orders[0]?.text() ?? "created_at";
  const [, descends, column] = /^(-?)(.*)$/s.exec(order) ?? [];
  if (column === "created_at" || !step.routes) {
    if (column !== "created_at")
      flow.translation.drop(tool.at("order_by"), "as a tool, it lists records by age.");
    step.record = { ...record, order: descends ? "newest" : undefined, limit };
    return [step];
  }
  step.record = record;
  const filters = [
    `sort: ${JSON.stringify(column)}`,
    descends && "reverse",
    limit && `slice: 0, ${limit}`,
  ].filter(Boolean);
  return flow.follow(step, "sorted", (next) => ({
    kind: "Template",
    template: `{{ previous | ${filters.join(" | ")} }}`,
    routes: { default: next },
  }));
}

/** Gives the steps whose result is the tool's. */
export function translateRecords(flow: Flow, step: Step, tool: Field): Step[] {
  const [model, operation] = [tool.at("model").text()?.replace(/@.*/, ""), tool.at("op").text()];
  const [filters, payload] = [
    flow.expressions.value(tool.at("where")),
    flow.expressions.value(tool.at("values")),
  ];
  guardTable(flow, tool.at("model"));
  const { routes } = step;
  const missing = routes?.not_found;
  delete routes?.not_found;
  step.kind = "ModelOp";
  if (operation === "list") return list(flow, step, tool, { model, operation, filters });
  step.record = { model, operation, payload };
  if (operation === "create") return [step];

  const [key = "id"] = columnsOf(flow, model, "primary_key");
  const values = objectOr(payload);
  const unique = [key, ...columnsOf(flow, model, "unique")].find((column) => column in values);
  const where: JsonObject =
    filters === undefined && operation === "upsert" && unique
      ? { [unique]: values[unique] ?? null }
      : objectOr(filters);
  const columns = Object.keys(where);
  const absent = (): string | string[] =>
    missing ?? routes?.error ?? flow.failing(step, "not_found", `${step.id} found no record.`);
  const whether = (when: string, found: string | string[], otherwise: string | string[]): Body => ({
    kind: "Router",
    when,
    routes: { true: found, false: otherwise },
  });
  if (operation !== "upsert" && toText(columns) === toText([key])) {
    step.record = { model, operation, record_id: where[key], payload };
    flow.follow(step, "found", (next) => whether("previous != nil", next, absent()));
    return [step];
  }
  if (!routes || columns.length === 0) {
    Object.assign(
      step,
      { record: undefined },
      flow.unsupported(tool, "Finding this record by other than its key"),
    );
    return [step];
  }
  if (operation !== "read")
    flow.translation.note("changed", tool, `\`${step.id}\` changes only the first record that matches.`);
  step.record = {
    model,
    operation: operation === "upsert" ? "update" : operation,
    record_id: `{{ previous[0].${key} }}`,
    payload,
  };
  const create: Body = {
    kind: "ModelOp",
    record: { model, operation: "create", payload: { ...where, ...values } },
    routes: { ...routes },
  };
  const created = operation === "upsert" ? [flow.beside(step, "create", create)] : [];
  const otherwise = created[0]?.id ?? absent();
  flow.precede(step, "found", (next) => whether("previous != empty", next, otherwise));
  flow.precede(step, "find", (next) => ({
    kind: "ModelOp",
    record: { model, operation: "list", filters: where, limit: 1 },
    routes: { default: next },
  }));
  return [step, ...created];
}
