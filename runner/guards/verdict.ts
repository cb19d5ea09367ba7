import type { Mock } from "../../language/documents/tests.ts";
import { isObject, type Json } from "../../language/json.ts";
import type { ModelSettings } from "../agents/ask-model.ts";
import { judge } from "../agents/judge.ts";
import { survivable } from "../failure.ts";
import type { StepContext, StepOutput } from "../steps/executor.ts";

export function verdictOf(reasons: string[]): StepOutput {
  const passed = reasons.length === 0;
  return { result: { passed, reasons }, signal: passed ? "pass" : "fail" };
}

export function mockedVerdict({ signal, result }: Mock): StepOutput {
  const passed = signal === "pass";
  return {
    signal: String(signal),
    result: { passed, reasons: passed ? [] : ["The test made it fail."], ...(isObject(result) && result) },
  };
}

/** Why a model finds against the value. A check that cannot be made is a reason too. */
export async function judgedReasons(
  context: StepContext,
  settings: ModelSettings,
  criteria: string,
  subject: Json,
): Promise<string[]> {
  try {
    const { passed, reason } = await judge(context, settings, criteria, "The text to judge", subject);
    return passed ? [] : [reason];
  } catch (thrown) {
    return [`The check could not be made. ${survivable(thrown).message}`];
  }
}
