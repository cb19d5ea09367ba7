import { isObject, type Json } from "../../language/json.ts";
import type { StepOf } from "../../language/steps/registry.ts";
import { renderText } from "../../language/templates/render.ts";
import type { Executor } from "./executor.ts";
import { expiryIn } from "../engine/approvals.ts";

export const humanInTheLoop: Executor<StepOf<"HumanInTheLoop">> = {
  async run(step, context) {
    const { message, form, timeout, approvers } = step.human;
    const question = {
      message: renderText(message, context.names),
      form: form as Json | undefined,
      expires_at: expiryIn(timeout),
      approvers,
    };
    const { decision, comment, by, values } = await context.ask({ kind: "approval", ...question });
    return { result: { ...(isObject(values) && values), decision, comment, by }, signal: decision };
  },
  standIn(_step, { signal, result }) {
    const decision = String(signal);
    return {
      result: { decision, comment: "", by: "test", ...(isObject(result) && result) },
      signal: decision,
    };
  },
};
