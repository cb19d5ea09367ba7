import { type Json, toText, valueAt } from "../../language/json.ts";
import type { JoinStep } from "../../language/steps/join.ts";
import { Failure } from "../failure.ts";
import type { Branch, Executor } from "./executor.ts";

function shortfall({ step, value, error }: Branch): string | [] {
  if (error !== undefined) return `"${step}" failed (${toText(valueAt(error, ["message"]))})`;
  return value === undefined ? `"${step}" did not arrive` : [];
}

export const join: Executor<JoinStep> = {
  run(step, context) {
    const branches = context.branches();
    const missing = step.join?.require === "all" ? branches.flatMap(shortfall) : [];
    if (missing.length > 0)
      throw new Failure("node_error", `All branches are required, but ${missing.join(" and ")}.`);
    const entries = branches.flatMap(({ step: id, value, error }): [string, Json][] => {
      if (error !== undefined) return [[id, { error }]];
      return value === undefined ? [] : [[id, value]];
    });
    return { result: Object.fromEntries(entries) };
  },
};
