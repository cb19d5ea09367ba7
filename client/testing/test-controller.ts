import * as vscode from "vscode";
import type { LanguageService } from "../language-service.ts";
import { showFailure } from "../messages.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { requireTrust } from "../trust.ts";
import { runCases } from "./run-cases.ts";
import { requestedCases, showSuites } from "./test-tree.ts";

export function registerTests(language: LanguageService, runner: RunnerProcess): vscode.Disposable {
  const controller = vscode.tests.createTestController("agentGraph", "Agent Graph");

  async function refreshFile(uri: string): Promise<void> {
    showSuites(controller, uri, (await language.outline(vscode.Uri.parse(uri)))?.suites ?? []);
  }
  async function refreshAll(): Promise<void> {
    const outlines = await language.testOutlines();
    const files = new Set(outlines.map(({ uri }) => uri));
    for (const [id, { uri }] of controller.items) if (!files.has(String(uri))) controller.items.delete(id);
    for (const { uri, suites } of outlines) showSuites(controller, uri, suites);
  }
  controller.refreshHandler = refreshAll;
  const discovered = refreshAll().catch(showFailure);

  // The runner's news of a case does not say which request it is for, so requests take turns.
  let turn: Promise<unknown> = discovered;
  async function handleRun(request: vscode.TestRunRequest, allowSideEffects: boolean): Promise<void> {
    if (!requireTrust()) return;
    await discovered;
    const run = controller.createTestRun(request);
    const cases = requestedCases(controller, request);
    for (const item of cases) run.enqueued(item);
    turn = turn.then(() => runCases(runner, run, cases, allowSideEffects)).finally(() => run.end());
    await turn;
  }
  const { Run } = vscode.TestRunProfileKind;
  controller.createRunProfile("Run", Run, (request) => handleRun(request, false), true);
  controller.createRunProfile("Run with Side Effects", Run, (request) => handleRun(request, true), false);

  return vscode.Disposable.from(
    controller,
    language.onDidChange((uris) => Promise.allSettled(uris.map(refreshFile))),
    vscode.workspace.onDidChangeWorkspaceFolders(refreshAll),
  );
}
