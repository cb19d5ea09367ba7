import type { StepOf } from "../../language/steps/registry.ts";
import type { Executor } from "./executor.ts";

/** Reached only where a route names it. It then hands on what it was given. */
export const note: Executor<StepOf<"Note">> = { run: (step) => ({ result: step.note }) };
