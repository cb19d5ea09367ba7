import * as vscode from "vscode";
import { AGENT_DOCUMENTS } from "../agent-files.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunList } from "../runs/run-list.ts";
import { type Workflow, workflowsOf } from "./choose-workflow.ts";

function lensesOf({ ref, line }: Workflow, runs: RunList): vscode.CodeLens[] {
  const lens = (title: string, command: string): vscode.CodeLens =>
    new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title, command, arguments: [ref] });
  const live = runs.live.some((run) => run.isOf(ref.uri, ref.name));
  return [
    lens("Run", "agentGraph.run"),
    lens("Debug", "agentGraph.debug"),
    lens("Show Graph", "agentGraph.showGraph"),
    ...(live ? [lens("Stop", "agentGraph.stop")] : []),
  ];
}

export function registerLenses(language: LanguageService, runs: RunList): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    runs.onDidChangeStatus(() => changed.fire()),
    vscode.languages.registerCodeLensProvider(AGENT_DOCUMENTS, {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: async ({ uri }) =>
        workflowsOf(await language.outline(uri)).flatMap((workflow) => lensesOf(workflow, runs)),
    }),
  );
}
