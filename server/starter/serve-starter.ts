import type { Connection } from "vscode-languageserver";
import { LSPErrorCodes, ResponseError } from "vscode-languageserver";
import { UserError } from "../../language/problems.ts";
import { offersOf } from "../../language/starter/offers.ts";
import * as protocol from "../../protocol/starter.ts";
import { importSource } from "../../protocol/import.ts";
import { importInto } from "../import/import-into.ts";
import { uriOf } from "../places.ts";
import type { Opened, Workspace } from "../workspace.ts";
import { createAgent, createFromTemplate, listTemplates, projectAround } from "./create.ts";

function refused(error: unknown): never {
  throw error instanceof UserError ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
}

function listed({ file, project }: Opened): protocol.ListedWorkflow[] {
  // The editor may hold a deleted file's text for minutes after its tab has closed.
  if (!project.isListed(file.path)) return [];
  return file.documents
    .filter(({ kind }) => kind === "Workflow")
    .map((document, index) => ({
      uri: uriOf(file.path),
      name: document.name,
      index,
      description: document.description,
      enabled: document.enabled,
      line: document.positionOf(["kind"]).line,
    }));
}

/** The schemas and the YAML writer are here already, so the extension host need not load them. */
export function serveStarter(connection: Connection, workspace: Workspace): void {
  connection.onRequest(protocol.workflowList, async () =>
    (await workspace.parsedFiles((file) => file.mayHold.has("Workflow"))).flatMap(listed),
  );
  connection.onRequest(protocol.agentOffers, ({ folder }) => projectAround(folder).then(offersOf, refused));
  connection.onRequest(protocol.templateList, ({ examples }) => listTemplates(examples));
  connection.onRequest(importSource, ({ source, out }) => importInto(source, out).catch(refused));
  connection.onRequest(protocol.newAgent, ({ plan, folder, examples }) =>
    createAgent(plan, folder, examples).catch(refused),
  );
  connection.onRequest(protocol.newFromTemplate, ({ name, folder, examples }) =>
    createFromTemplate(name, folder, examples).catch(refused),
  );
}
