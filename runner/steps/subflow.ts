import type { StepOf } from "../../language/steps/registry.ts";
import { renderValue } from "../../language/templates/render.ts";
import type { Executor } from "./executor.ts";

export const subflow: Executor<StepOf<"Subflow">> = {
  async run({ subflow: { workflow, input: written } }, context) {
    const input =
      written === undefined ? (context.names.get("previous") ?? null) : renderValue(written, context.names);
    return { result: await context.runFlow({ workflow, input, label: `In "${workflow}"` }) };
  },
};
