import type { Json } from "../../language/json.ts";
import type { StepOf } from "../../language/steps/registry.ts";
import { describeValue } from "../../language/templates/operators.ts";
import { evaluateExpression, renderValue } from "../../language/templates/render.ts";
import { Failure, survivable } from "../failure.ts";
import { parseJson } from "../../language/parse-json.ts";
import type { Executor } from "./executor.ts";

const DEFAULTS = { concurrency: 4, max_items: 10_000 };

/** A list as it is; a text that holds a JSON list as that list; any other text as its lines that are not blank. */
function itemsIn(value: Json): Json[] {
  if (Array.isArray(value)) return value;
  if (typeof value !== "string")
    throw new Failure("invalid_input", `"over" must be a list or a text, but is ${describeValue(value)}.`);
  const text = value
    .trim()
    .replace(/^```\w*[^\S\n]*\n(.*)\n```$/s, "$1")
    .trim();
  if (text.startsWith("[")) {
    try {
      return parseJson(text) as Json[];
    } catch {
      // Lines may start with a bracket too, as those of a log do.
    }
  }
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== "");
}

export const map: Executor<StepOf<"Map">> = {
  async run({ map: settings }, context) {
    const { over = "previous", workflow, on_error, concurrency, max_items } = { ...DEFAULTS, ...settings };
    const items = itemsIn(
      typeof over === "string" ? evaluateExpression(over, context.names) : renderValue(over, context.names),
    );
    if (items.length > max_items)
      throw new Failure("invalid_input", `There are ${items.length} items, and "max_items" is ${max_items}.`);

    const runItem = async (item: Json, index: number): Promise<Json> => {
      const running = context.runFlow({
        slot: index,
        workflow,
        input: item,
        names: { item, index },
        isItem: true,
        ordinal: index,
        label: `In item ${index}`,
      });
      if (on_error !== "collect") return running;
      try {
        return { item, ok: true, result: await running, error: null };
      } catch (thrown) {
        const { step = null, code, message } = survivable(thrown);
        return { item, ok: false, result: null, error: { step, code, message } };
      }
    };
    const results: Json[] = [];
    const queue = items.entries();
    const work = async (): Promise<void> => {
      for (const [index, item] of queue) results[index] = await runItem(item, index);
    };
    await Promise.all(Array.from({ length: Math.min(concurrency, items.length) }, work));
    return { result: results };
  },
};
