import type { A2aStep } from "../../language/steps/a2a.ts";
import { renderValue } from "../../language/templates/render.ts";
import { askAgent } from "../a2a/calls.ts";
import type { Executor } from "./executor.ts";

export const a2a: Executor<A2aStep> = {
  run: async ({ a2a: settings }, context) => ({
    result: await askAgent(settings, renderValue(settings.message, context.names), context),
  }),
};
