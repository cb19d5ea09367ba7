import { toText } from "../../language/json.ts";
import type { RouterStep } from "../../language/steps/router.ts";
import { conditionHolds, evaluateExpression, type Names } from "../../language/templates/render.ts";
import type { Executor } from "./executor.ts";

function choose({ when, cases, match }: RouterStep, names: Names): string {
  if (match) return toText(evaluateExpression(match.field, names));
  if (cases) return String(cases.find((one) => conditionHolds(one.when, names))?.then ?? "default");
  return String(conditionHolds(when ?? false, names));
}

export const router: Executor<RouterStep> = {
  run(step, { names }) {
    const signal = choose(step, names);
    return { result: signal, signal };
  },
  standIn(_step, mock) {
    const signal = toText(mock.signal ?? mock.result ?? "default");
    return { result: signal, signal };
  },
};
