import * as z from "zod";
import { jsonSchema } from "../schema/json-schema.ts";
import { inlineSteps, oneOrMore, seconds, stepReference } from "../schema/roles.ts";
import { workflowAccess } from "./access.ts";
import { envelope, metadataFields } from "./envelope.ts";
import { supervisorSchema } from "./supervisor.ts";
import { triggerSchema } from "./trigger.ts";

export const DEFAULT_LIMITS = { max_steps: 1000, timeout_seconds: 1800 };

const spec = z.strictObject({
  input: jsonSchema
    .optional()
    .describe("A JSON Schema for the run's input. An object's fields are names too."),
  start: oneOrMore(stepReference).optional().describe("Where a run begins, if not at the first step."),
  limits: z
    .strictObject({
      max_steps: z
        .int()
        .min(1)
        .optional()
        .describe("The most steps that a run may start. The default is 1,000."),
      timeout_seconds: seconds
        .optional()
        .describe(
          "The longest that a run may work; waiting for a person does not count. The default is 1,800.",
        ),
      max_tokens: z.int().min(1).optional().describe("The most tokens, in and out, for the whole run."),
      max_cost: z.number().positive().optional().describe("The highest cost, by the models' `price`."),
    })
    .optional()
    .describe("Bounds on one run. Passing one fails it."),
  on_error: stepReference
    .optional()
    .describe("A step to run after a failure that has no route. The run still fails."),
  supervisor: supervisorSchema
    .optional()
    .describe("Watches the AutonomousAgent steps, and can pause, steer or abort them between turns."),
  access: workflowAccess.optional(),
  trigger: triggerSchema.optional().describe("How the service starts it, once it is deployed."),
  steps: inlineSteps.describe("The steps. A run begins at the first."),
});

export type WorkflowSpec = z.infer<typeof spec>;

export const workflowSchema = envelope("Workflow", "An agent, as a graph of steps.", {
  metadata: z
    .strictObject({
      ...metadataFields,
      layout: z
        .record(stepReference, z.strictObject({ x: z.number(), y: z.number() }))
        .optional()
        .describe("Fixed positions in the graph, by step."),
    })
    .describe("The workflow's name and description."),
  spec: spec.describe("The input and the steps."),
});
