import * as vscode from "vscode";
import { AGENT_DOCUMENTS } from "../agent-files.ts";
import type { LanguageService } from "../language-service.ts";
import type { ConnectionRef } from "./test-connection.ts";

export function registerConnectionLenses(language: LanguageService): vscode.Disposable {
  return vscode.languages.registerCodeLensProvider(AGENT_DOCUMENTS, {
    provideCodeLenses: async ({ uri }) =>
      (await language.outline(uri))?.connections.map(
        ({ name, line }) =>
          new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
            title: "Test connection",
            command: "agentGraph.testConnection",
            arguments: [{ uri: uri.toString(), name } satisfies ConnectionRef],
          }),
      ),
  });
}
