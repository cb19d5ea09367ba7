import * as z from "zod";
import { envelope, metadataFields } from "./envelope.ts";

const version = z.int().min(1);

const spec = z.strictObject({
  version: version.describe("The published version that is served."),
  canary: z
    .strictObject({
      version: version.describe("The version on trial."),
      weight: z.number().min(0).max(100).describe("The percentage of sessions that it gets."),
    })
    .optional()
    .describe("A second version, for a share of the sessions. A session stays with its version."),
  require_evaluation: z
    .boolean()
    .optional()
    .describe("Serve only versions that cite a passing evaluation of their behaviour."),
  previous: z
    .array(version)
    .optional()
    .describe("The versions served before, the latest first. `agentgraph rollback` returns to them."),
});

export type DeploymentSpec = z.infer<typeof spec>;

export const deploymentSchema = envelope(
  "Deployment",
  "Says which published versions of a workflow are served.",
  {
    metadata: z
      .strictObject({ ...metadataFields, name: metadataFields.name.describe("The workflow's name.") })
      .describe("The workflow's name, and a description."),
    spec: spec.describe("The versions, and their shares."),
  },
);
