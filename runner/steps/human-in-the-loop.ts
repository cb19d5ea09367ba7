import { isObject } from "../../language/json.ts";
import type { StepOf } from "../../language/steps/registry.ts";
import { renderText } from "../../language/templates/render.ts";
import type { Executor } from "./executor.ts";

export const humanInTheLoop: Executor<StepOf<"HumanInTheLoop">> = {
  async run(step, context) {
    const { decision, comment, by } = await context.ask(renderText(step.human.message, context.names));
    return { result: { decision, comment, by }, signal: decision };
  },
  standIn(_step, { signal, result }) {
    const decision = String(signal);
    return {
      result: { decision, comment: "", by: "test", ...(isObject(result) && result) },
      signal: decision,
    };
  },
};
