import { agentModelSchema } from "./agent-model.ts";
import { connectionSchema } from "./connection.ts";
import { deploymentSchema } from "./deployment.ts";
import { knowledgeSchema } from "./knowledge.ts";
import { modelDefinitionSchema } from "./model-definition.ts";
import { projectSchema } from "./project.ts";
import { testsSchema } from "./tests.ts";
import { workflowSchema } from "./workflow.ts";

export const DOCUMENT_SCHEMAS = {
  Workflow: workflowSchema,
  AgentModel: agentModelSchema,
  Knowledge: knowledgeSchema,
  Connection: connectionSchema,
  ModelDefinition: modelDefinitionSchema,
  Tests: testsSchema,
  Deployment: deploymentSchema,
  Project: projectSchema,
};

export type DocumentKind = keyof typeof DOCUMENT_SCHEMAS;

export const DOCUMENT_KINDS = Object.keys(DOCUMENT_SCHEMAS) as DocumentKind[];
