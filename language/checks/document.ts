import type { ModelSpec } from "../documents/agent-model.ts";
import type { ConnectionSpec } from "../documents/connection.ts";
import type { KnowledgeSpec } from "../documents/knowledge.ts";
import type { TableSpec } from "../documents/model-definition.ts";
import { PROJECT_FILE } from "../documents/project.ts";
import { DOCUMENT_KINDS } from "../documents/registry.ts";
import type { TestsSpec } from "../documents/tests.ts";
import { isObject } from "../json.ts";
import { LIMITS } from "../limits.ts";
import type { Finding } from "../problems.ts";
import type { Document } from "../project/document.ts";
import { derived } from "../remembered.ts";
import { checkUses } from "../schema/check-uses.ts";
import { didYouMean } from "../suggest.ts";
import { checkConnection } from "./connection.ts";
import { checkKnowledge } from "./knowledge.ts";
import { checkModel, checkVariableSyntax } from "./resources.ts";
import { checkTable } from "./tables.ts";
import { checkCases } from "./tests.ts";
import { checkWorkflow } from "./workflow.ts";

function unknownKind({ value }: Document): Finding {
  const kinds = `The kinds are ${DOCUMENT_KINDS.join(", ")}.`;
  const kind = isObject(value) ? value.kind : undefined;
  if (typeof kind !== "string") {
    return {
      code: "missing-key",
      path: [],
      message: `A document starts with "kind", such as "kind: Workflow". ${kinds}`,
    };
  }
  return {
    code: "invalid-value",
    path: ["kind"],
    ...didYouMean(`No document is of kind "${kind}".`, kind, DOCUMENT_KINDS, kinds),
  };
}

function checkKind(document: Document): Finding[] {
  const { kind, workflow, validSpec } = document;
  if (workflow) return checkWorkflow(workflow, document.uses);
  if (document.hasTooManySteps) {
    const message = `A workflow has at most ${LIMITS.steps.toLocaleString("en-US")} steps.`;
    return [{ code: "too-large", path: ["spec", "steps"], onKey: true, message }];
  }
  if (kind === "Project" && !document.file.isProjectFile) {
    return [
      {
        code: "invalid-value",
        path: ["kind"],
        message: `A Project counts only in a file named ${PROJECT_FILE}.`,
      },
    ];
  }
  if (!validSpec) return [];
  if (kind === "ModelDefinition") return checkTable(validSpec as TableSpec);
  if (kind === "Knowledge") return checkKnowledge(validSpec as KnowledgeSpec);
  if (kind === "AgentModel") return checkModel(validSpec as ModelSpec);
  if (kind === "Connection") return checkConnection(validSpec as ConnectionSpec, document.name);
  return kind === "Tests" ? checkCases(validSpec as TestsSpec) : [];
}

/** What can be found without looking at any other document. Text that is not valid YAML is not checked further. */
export const ownFindings = derived((document: Document): Finding[] => {
  if (!document.isReadable) return [];
  if (!document.kind) return [unknownKind(document)];
  return [
    ...document.schemaFindings,
    ...checkUses(document.uses),
    ...checkVariableSyntax(document.uses),
    ...checkKind(document),
  ];
});
