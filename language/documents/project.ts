import * as z from "zod";
import { expandable } from "../schema/roles.ts";
import { envelope, metadata } from "./envelope.ts";

export const PROJECT_FILE = "agentgraph.yaml";

const spec = z.strictObject({
  ignore: z
    .array(z.string())
    .optional()
    .describe("Files and folders not to read, written as in `.gitignore`."),
  mask: z.array(expandable).optional().describe("More values to hide in traces, written as `${NAME}`."),
  require_evaluation: z
    .boolean()
    .optional()
    .describe("Publish and serve only what has passed an evaluation of its behaviour."),
  keep_runs: z
    .int()
    .min(1)
    .optional()
    .describe("How many runs of the editor and the command line the store keeps. The default is 1,000."),
});

export type ProjectSpec = z.infer<typeof spec>;

export const projectSchema = envelope("Project", "Marks the project's folder, as `agentgraph.yaml`.", {
  metadata: metadata.optional(),
  spec: spec.optional().describe("Settings for the whole project."),
});
