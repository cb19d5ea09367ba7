import { randomUUID } from "node:crypto";
import type { Field, TableSpec } from "../../language/documents/model-definition.ts";
import { isObject, type Json, type JsonObject, own } from "../../language/json.ts";
import { quoteAll } from "../../language/suggest.ts";
import {
  converted,
  fieldsIn,
  fillsItself,
  keyOf,
  missingFields,
  noSuchField,
  valueFault,
} from "../../language/table.ts";
import { describeValue } from "../../language/templates/operators.ts";
import { Failure } from "../failure.ts";
import type { Queries } from "../store/database.ts";
import { Records, type StoredRecord } from "../store/records.ts";
import { refuseLargeValue } from "./call.ts";

function initialValue(field: Field): Json {
  if (!fillsItself(field)) return converted(field, field.default ?? null);
  if (field.type === "uuid") return randomUUID();
  const now = new Date().toISOString();
  return field.type === "date" ? now.slice(0, "YYYY-MM-DD".length) : now;
}

/** A table's records, held to its definition. */
export class Table {
  private readonly model: string;
  private readonly spec: TableSpec;
  private readonly records: Records;

  constructor(queries: Queries, model: string, spec: TableSpec) {
    this.model = model;
    this.spec = spec;
    this.records = new Records(queries, model);
  }

  async create(payload: Json): Promise<Json> {
    const given = this.checked(payload, "payload");
    const missing = missingFields(this.spec, given);
    if (missing.length > 0)
      throw new Failure("invalid_input", `"${this.model}" also needs ${quoteAll(missing)}.`);
    const initial = fieldsIn(this.spec).map((field): [string, Json] => [field.name, initialValue(field)]);
    const body = { ...Object.fromEntries(initial), ...given };
    refuseLargeValue(body);
    await this.refuseRepeated(body);
    await this.records.insert(body);
    return body;
  }

  async read(id: Json): Promise<Json> {
    const record = await this.find(id);
    return record ? this.shown(record) : null;
  }

  async list(filters: Json, limit: number, order: "oldest" | "newest" | undefined): Promise<Json[]> {
    const found = await this.records.find(this.checked(filters, "filters"), limit, order);
    return found.map((record) => this.shown(record));
  }

  async update(id: Json, payload: Json): Promise<Json> {
    const given = this.checked(payload, "payload");
    const before = await this.find(id);
    if (!before) return null;
    const stamp = fieldsIn(this.spec).find((field) => field.name === "updated_at" && fillsItself(field));
    const record = {
      ...before,
      body: { ...before.body, ...(stamp && { updated_at: initialValue(stamp) }), ...given },
    };
    refuseLargeValue(record.body);
    await this.refuseRepeated(given, record.number);
    await this.records.replace(record);
    return this.shown(record);
  }

  async delete(id: Json): Promise<Json> {
    const record = await this.find(id);
    if (!record) return null;
    await this.records.delete(record);
    return this.shown(record);
  }

  private async find(id: Json): Promise<StoredRecord | undefined> {
    const key = keyOf(this.spec);
    if (id === null) return undefined;
    const [record, other] = await this.records.find({ [key.name]: converted(key, id) }, 2);
    if (!other) return record;
    const cause = `Several records of "${this.model}" have ${describeValue(id)} in "${key.name}", from before it was the primary key.`;
    throw new Failure("node_error", `${cause} Change them under the earlier definition.`);
  }

  /** A field that the definition no longer has stays in the store, unseen. */
  private shown({ body }: StoredRecord): JsonObject {
    return Object.fromEntries(fieldsIn(this.spec).map(({ name }) => [name, own(body, name) ?? null]));
  }

  private checked(values: Json, part: "payload" | "filters"): JsonObject {
    if (!isObject(values))
      throw new Failure(
        "invalid_input",
        `"${part}" must give values by field, not ${describeValue(values)}.`,
      );
    const entries = Object.entries(values).map(([name, value]): [string, Json] => {
      const field = fieldsIn(this.spec).find((known) => known.name === name);
      if (!field) throw new Failure("invalid_input", noSuchField(this.model, this.spec, name).message);
      const fault = part === "filters" && value === null ? undefined : valueFault(field, value);
      if (fault) throw new Failure("invalid_input", fault);
      return [name, converted(field, value)];
    });
    return Object.fromEntries(entries);
  }

  private async refuseRepeated(values: JsonObject, ownNumber?: number): Promise<void> {
    for (const { name, unique, primary_key } of fieldsIn(this.spec)) {
      const value = own(values, name) ?? null;
      if (value === null || !(unique || primary_key)) continue;
      const found = await this.records.find({ [name]: value }, 2);
      if (found.some(({ number }) => number !== ownNumber))
        throw new Failure(
          "invalid_input",
          `A record of "${this.model}" has ${describeValue(value)} in "${name}" already.`,
        );
    }
  }
}
