import * as z from "zod";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Note"), { note: z.string().describe("The text, as it is written.") });

export const note: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "A remark in the graph. Steps run on past it.",
  icon: "note",
  blocks: ["note"],
  snippet: ["note: ${2:What this part is for}"],
  isRemark: true,
  notATool: true,
  passesPrevious: true,
  resultType: () => undefined,
  summary: (step) => step.note,
};
