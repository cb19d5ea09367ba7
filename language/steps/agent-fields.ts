/** What the two kinds of agent have in common. */
import * as z from "zod";
import { samplingFields } from "../documents/agent-model.ts";
import { expression, file, reference, template } from "../schema/roles.ts";
import { callFields } from "./definition.ts";

export const DEFAULT_MEMORY_TURNS = 10;

export const modelField = reference("AgentModel")
  .optional()
  .describe("An `AgentModel`, or `provider/name`. `default`, if the project has none, is the mock model.");

export const agentFields = {
  prompt: template
    .optional()
    .describe("The message to answer. If it reads no name, `input` and `previous` are attached."),
  context_injection: z
    .array(expression)
    .optional()
    .describe("Exactly what to attach to the prompt, as data."),
  skills: z
    .array(file)
    .optional()
    .describe("Markdown files of know-how. An AutonomousAgent loads one when its model asks."),
  memory: z
    .strictObject({
      turns: z.int().min(1).max(1000).optional().describe("How many of the latest turns. The default is 10."),
      key: z.string().min(1).optional().describe("Names a conversation apart from the session's `history`."),
    })
    .optional()
    .describe("Gives the model the session's earlier turns."),
  ...samplingFields,
  ...callFields,
};

export type AgentSettings = z.infer<z.ZodObject<typeof agentFields & { model: typeof modelField }>>;
