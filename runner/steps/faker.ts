import { type FakerStep, MOST_FAKE_ROWS } from "../../language/steps/faker.ts";
import { asNumber, describeValue } from "../../language/templates/operators.ts";
import { renderText, renderValue } from "../../language/templates/render.ts";
import { Failure } from "../failure.ts";
import type { Executor } from "./executor.ts";

const LOADING_SECONDS = 60;

export const faker: Executor<FakerStep> = {
  async run({ faker: settings }, context) {
    const seed = renderText(String(settings.seed ?? 1), context.names);
    const wanted = renderValue(settings.count ?? 1, context.names);
    const count = asNumber(wanted) ?? -1;
    if (!Number.isInteger(count) || count < 0 || count > MOST_FAKE_ROWS)
      throw new Failure(
        "invalid_input",
        `"count" must be a whole number up to 10,000, but is ${describeValue(wanted)}.`,
      );
    const rows = await context.call({
      request: { count, seed },
      timeoutSeconds: LOADING_SECONDS,
      isLocal: true,
      send: async () => ({
        response: (await import("../data/fake-rows.ts")).fakeRows(settings.fields, count, seed),
      }),
      accept: (response) => response,
    });
    return { result: settings.count === undefined ? (rows[0] ?? null) : rows };
  },
};
