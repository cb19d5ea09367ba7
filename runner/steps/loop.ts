import type { StepOf } from "../../language/steps/registry.ts";
import { conditionHolds } from "../../language/templates/render.ts";
import { withNames } from "../engine/names.ts";
import type { Executor } from "./executor.ts";

const DEFAULT_ROUNDS = 10;

export const loop: Executor<StepOf<"Loop">> = {
  async run({ loop: { workflow, until, max_iterations = DEFAULT_ROUNDS } }, context) {
    let previous = context.names.get("previous") ?? null;
    for (let round = 1; round <= max_iterations; round++) {
      previous = await context.runFlow({
        slot: round,
        workflow,
        input: previous,
        ordinal: round - 1,
        label: `In round ${round}`,
      });
      if (conditionHolds(until, withNames(context.names, { previous }))) return { result: previous };
    }
    return { result: previous, signal: "exhausted" };
  },
};
