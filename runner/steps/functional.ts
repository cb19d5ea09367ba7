import type { FunctionalStep } from "../../language/steps/functional.ts";
import { runScript } from "../scripts/run.ts";
import type { Executor } from "./executor.ts";

export const functional: Executor<FunctionalStep> = {
  run: (step, context) => runScript(step.script, context),
};
