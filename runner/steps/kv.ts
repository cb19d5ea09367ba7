import { type Json, type JsonObject, toText } from "../../language/json.ts";
import { kv as definition, type KvStep } from "../../language/steps/kv.ts";
import { MOST_LISTED } from "../../language/steps/model-op.ts";
import { asNumber, describeValue } from "../../language/templates/operators.ts";
import { renderValue } from "../../language/templates/render.ts";
import { callData, refuseLargeValue, whole } from "../data/call.ts";
import { Failure } from "../failure.ts";
import { KeyValues, LONGEST_KEY } from "../store/key-values.ts";
import type { Executor } from "./executor.ts";

/** An empty one is most likely a value that was missing, and would mix everyone's data. */
function nameOf(value: Json | undefined, what: string): string {
  const name = toText(value);
  if (name !== "" && name.length <= LONGEST_KEY && !name.includes("\0") && name.isWellFormed()) return name;
  throw new Failure("invalid_input", `A ${what} is text of 1 to 300 characters, not ${describeValue(name)}.`);
}

function numberOf(value: Json): number {
  const number = asNumber(value);
  if (number === undefined)
    throw new Failure("invalid_input", `"increment" needs numbers, not ${describeValue(value)}.`);
  return number;
}

async function perform(
  values: KeyValues,
  operation: KvStep["kv"]["operation"],
  request: JsonObject,
): Promise<Json> {
  const { value = null, default: fallback = null, by = 1, prefix } = request;
  if (operation === "list")
    return whole(await values.list(toText(prefix), MOST_LISTED + 1), MOST_LISTED, 'Add a "prefix".');
  const key = nameOf(request.key, "key");
  if (operation === "get") return (await values.get(key)) ?? fallback;
  if (operation === "delete") return values.delete(key);
  const next = operation === "set" ? value : numberOf((await values.get(key)) ?? 0) + numberOf(by);
  refuseLargeValue(next);
  await values.set(key, next);
  return next;
}

export const kv: Executor<KvStep> = {
  async run(step, context) {
    const request = renderValue({ collection: "default", ...step.kv }, context.names) as JsonObject;
    const collection = nameOf(request.collection, "collection");
    const result = await callData(
      context,
      request,
      `collection ${collection}`,
      definition.changesStore?.(step) === true,
      (queries) => perform(new KeyValues(queries, collection), step.kv.operation, request),
    );
    return { result };
  },
};
