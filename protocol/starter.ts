/** What the editor asks the language server in order to list workflows and to add new ones. */
import { RequestType } from "vscode-jsonrpc";
import type { AgentPlan } from "../language/starter/new-agent.ts";
import type { Offers } from "../language/starter/offers.ts";
import type { Template } from "../language/starter/templates.ts";
import type { WorkflowRef } from "./outline.ts";

export interface ListedWorkflow extends WorkflowRef {
  description?: string;
  enabled: boolean;
  /** That of `kind`, from 0. */
  line: number;
}

/** Every path is absolute. */
export interface Created {
  file: string;
  workflow: string;
  written: string[];
  /** These existed, and were left as they are. */
  kept: string[];
}

interface Folders {
  /** Where the new file goes. */
  folder: string;
  /** The `examples/` that the extension ships. */
  examples: string;
}

export const workflowList = new RequestType<object, ListedWorkflow[], void>("agentGraph/workflows");
export const agentOffers = new RequestType<{ folder: string }, Offers, void>("agentGraph/offers");
export const templateList = new RequestType<{ examples: string }, Template[], void>("agentGraph/templates");
export const newAgent = new RequestType<Folders & { plan: AgentPlan }, Created, void>("agentGraph/newAgent");
export const newFromTemplate = new RequestType<Folders & { name: string }, Created, void>(
  "agentGraph/newFromTemplate",
);
