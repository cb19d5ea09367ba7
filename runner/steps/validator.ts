import { asList, isObject, type Json, toText } from "../../language/json.ts";
import { misfit } from "../../language/schema/conformance.ts";
import type { JsonSchema } from "../../language/schema/json-schema.ts";
import { testsOf, type ValidatorStep } from "../../language/steps/validator.ts";
import { describeValue } from "../../language/templates/operators.ts";
import { conditionHolds, renderText } from "../../language/templates/render.ts";
import { jsonIn } from "../agents/reply.ts";
import { Failure } from "../failure.ts";
import { judgedReasons, mockedVerdict, verdictOf } from "../guards/verdict.ts";
import { runScript } from "../scripts/run.ts";
import type { Executor } from "./executor.ts";

function schemaReasons(schema: JsonSchema, subject: Json): string[] {
  const wantsText =
    asList(schema.type).includes("string") ||
    (schema.type === undefined && !schema.properties && !schema.items && !schema.required);
  const value = typeof subject === "string" && !wantsText ? jsonIn(subject) : subject;
  return value === undefined ? ["It is not JSON."] : asList(misfit(schema, value));
}

/** Nothing is taken for true or false, so that a forgotten `return` cannot decide. */
function scriptReasons(returned: Json): string[] {
  const { pass, reason } = isObject(returned) ? returned : { pass: returned, reason: null };
  if (typeof pass === "boolean") return pass ? [] : [toText(reason) || "The script did not pass it."];
  const message = `The script must return true, false or {pass, reason}, but returned ${describeValue(returned)}.`;
  throw new Failure("node_error", message);
}

export const validator: Executor<ValidatorStep> = {
  async run(step, context) {
    const { names } = context;
    const tests = testsOf(step);
    const { when, reason, schema, script, criteria } = tests;
    const subject = names.get("previous") ?? null;
    const reasons = schema ? schemaReasons(schema, subject) : [];
    if (when !== undefined && !conditionHolds(when, names))
      reasons.push(reason === undefined ? `This does not hold: ${when}` : renderText(reason, names));
    // A script may count on the shape that the tests above have checked.
    if (script && reasons.length === 0)
      reasons.push(...scriptReasons((await runScript(script, context)).result));
    // A model is not paid to judge what has failed already.
    if (criteria !== undefined && reasons.length === 0)
      reasons.push(...(await judgedReasons(context, tests, renderText(criteria, names), subject)));
    return verdictOf(reasons);
  },
  standIn: (_step, mock) => mockedVerdict(mock),
};
