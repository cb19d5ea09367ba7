import type { StepOf } from "../../language/steps/registry.ts";
import { renderValue } from "../../language/templates/render.ts";
import type { Executor } from "./executor.ts";

export const template: Executor<StepOf<"Template">> = {
  run: (step, { names }) => ({ result: renderValue(step.template, names) }),
};
