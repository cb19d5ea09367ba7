import { workflowSchema } from "../../../language/documents/workflow.ts";
import { helpOf, schemaAt } from "../../../language/schema/walk.ts";
import { definitionOf, STEP_KINDS, type StepKind } from "../../../language/steps/registry.ts";
import type { PaletteItem } from "../../../protocol/canvas.ts";

const GROUPS = [
  "Models",
  "Flow",
  "Checks and people",
  "Text and code",
  "Knowledge",
  "Services",
  "Data",
  "Canvas",
] as const;

const GROUP_OF: Record<StepKind, (typeof GROUPS)[number]> = {
  Agent: "Models",
  AutonomousAgent: "Models",
  Response: "Flow",
  Router: "Flow",
  Join: "Flow",
  Subflow: "Flow",
  Map: "Flow",
  Loop: "Flow",
  Validator: "Checks and people",
  Guardrails: "Checks and people",
  HumanInTheLoop: "Checks and people",
  Template: "Text and code",
  Functional: "Text and code",
  Extract: "Text and code",
  Search: "Knowledge",
  Ingest: "Knowledge",
  Split: "Knowledge",
  Embedding: "Knowledge",
  ReadAttachment: "Knowledge",
  APICall: "Services",
  MCP: "Services",
  A2A: "Services",
  WebSearch: "Services",
  SQL: "Data",
  ModelOp: "Data",
  KV: "Data",
  FileRead: "Data",
  FileWrite: "Data",
  Faker: "Data",
  Note: "Canvas",
};

export const SUPERVISOR_PATH = ["spec", "supervisor"];

export function supervisorHelp(): string {
  const schema = schemaAt(workflowSchema, SUPERVISOR_PATH);
  return (schema && helpOf(schema)) ?? "";
}

export function palette(): PaletteItem[] {
  const supervisor: PaletteItem = {
    kind: "Supervisor",
    group: "Checks and people",
    icon: "eye",
    help: supervisorHelp(),
    canBeTool: false,
    edit: { type: "set", path: SUPERVISOR_PATH, value: { rules: [{ when: "tool_repeated", count: 3 }] } },
  };
  const steps = STEP_KINDS.map((kind): PaletteItem => {
    const { icon, help, notATool } = definitionOf(kind);
    return { kind, group: GROUP_OF[kind], icon, help, canBeTool: !notATool };
  });
  return GROUPS.flatMap((name) => [...steps, supervisor].filter(({ group }) => group === name));
}
