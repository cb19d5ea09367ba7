import * as vscode from "vscode";
import type { FileOutline } from "../protocol/outline.ts";
import type { WorkflowRef } from "../protocol/webview.ts";
import { AGENT_DOCUMENTS } from "./agent-files.ts";
import type { ConnectionRef } from "./connections/test-connection.ts";
import type { SuiteRef } from "./evaluation/choose-suite.ts";
import type { LanguageService } from "./language-service.ts";
import type { RunList } from "./runs/run-list.ts";
import { workflowsOf } from "./workflows/choose-workflow.ts";

/** `titles` are by command. */
function lensesOn(
  line: number,
  subject: WorkflowRef | SuiteRef | ConnectionRef,
  titles: Record<string, string>,
): vscode.CodeLens[] {
  return Object.entries(titles).map(
    ([command, title]) =>
      new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
        title,
        command: `agentGraph.${command}`,
        arguments: [subject],
      }),
  );
}

function lensesOf(uri: string, outline: FileOutline, runs: RunList): vscode.CodeLens[] {
  return [
    ...workflowsOf(outline).flatMap(({ ref, line }) =>
      lensesOn(line, ref, {
        run: "Run",
        debug: "Debug",
        showGraph: "Show Graph",
        ...(runs.live.some((run) => run.isOf(ref.uri, ref.name)) && { stop: "Stop" }),
      }),
    ),
    ...outline.suites.flatMap(({ name, range }) =>
      lensesOn(
        range.start.line,
        { uri, name },
        { evaluate: "Evaluate", showEvaluations: "Show Evaluations" },
      ),
    ),
    ...outline.connections.flatMap(({ name, line }) =>
      lensesOn(line, { uri, name }, { testConnection: "Test connection" }),
    ),
  ];
}

export function registerLenses(language: LanguageService, runs: RunList): vscode.Disposable {
  return vscode.languages.registerCodeLensProvider(AGENT_DOCUMENTS, {
    onDidChangeCodeLenses: runs.onDidChangeStatus,
    async provideCodeLenses({ uri }) {
      const outline = await language.outline(uri);
      return outline && lensesOf(uri.toString(), outline, runs);
    },
  });
}
