import * as z from "zod";
import { argumentsRead, callsSignal, resultsRead } from "../scripts/mentions.ts";
import { checkScript, scriptSchema } from "../scripts/script.ts";
import { chosenSignals, type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Functional"), {
  script: scriptSchema.describe("The code to run. It may choose a route with `signal(name)`."),
});

export type FunctionalStep = z.infer<typeof schema>;

export const functional: StepDefinition<FunctionalStep> = {
  schema,
  help: "Runs JavaScript, TypeScript or Python. The result is what the script returns.",
  icon: "code",
  blocks: ["script"],
  snippet: [
    "script:",
    "  language: ${2|javascript,typescript,python|}",
    "  code: |",
    "    ${3:return previous}",
  ],
  failures: ["timeout"],
  signals(step) {
    // The checker does not read a file, so there the routes say whether it signals.
    const maySignal =
      step.script.file === undefined ? callsSignal(step.script) : chosenSignals(step, functional).length > 0;
    return maySignal ? { declared: [], open: {} } : { declared: ["default"] };
  },
  arguments: ({ script }) => argumentsRead(script),
  reads: ({ script }) => resultsRead(script, ["script"]),
  resultType: () => undefined,
  summary: ({ script }) => script.file ?? script.language,
  check: ({ script }) => checkScript(script, ["script"]),
};
