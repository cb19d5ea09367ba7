import * as vscode from "vscode";
import type { Debugging } from "../debug/debugging.ts";
import { showFailure } from "../editor/messages.ts";
import { requireTrust } from "../editor/trust.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { runOnSave } from "./continuous.ts";
import type { TestCoverage } from "./coverage.ts";
import { pickTags } from "./pick-tags.ts";
import { type RunSettings, runCases } from "./run-cases.ts";
import { requestedCases, showSuites, wholeSuites } from "./test-tree.ts";

const PROFILES: [label: string, RunSettings][] = [
  ["Run", {}],
  ["Run with Side Effects", { allowSideEffects: true }],
  ["Record", { recordings: "record" }],
  ["Record with Side Effects", { recordings: "record", allowSideEffects: true }],
  ["Replay", { recordings: "replay" }],
  ["Run with Coverage", { coverage: true }],
  ["Replay with Coverage", { recordings: "replay", coverage: true }],
];

/** The editor ignores a second run for one request. */
function renewed({ include, exclude, profile }: vscode.TestRunRequest): vscode.TestRunRequest {
  return new vscode.TestRunRequest(include, exclude, profile, true);
}

export function registerTests(
  language: LanguageService,
  runner: RunnerProcess,
  coverage: TestCoverage,
  debugging: Debugging,
): vscode.Disposable {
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
  async function handleRun(
    request: vscode.TestRunRequest,
    settings: RunSettings,
    overtaken?: vscode.CancellationToken,
  ): Promise<void> {
    if (!requireTrust()) return;
    await discovered;
    const run = controller.createTestRun(request);
    const cancellation = new vscode.CancellationTokenSource();
    for (const token of [run.token, overtaken]) token?.onCancellationRequested(() => cancellation.cancel());
    const cases = requestedCases(controller, request).filter(
      ({ tags }) => !settings.tag || tags.some(({ id }) => settings.tag?.includes(id)),
    );
    for (const item of cases) run.enqueued(item);
    const work = async (debug?: string, stopped?: AbortSignal): Promise<void> => {
      stopped?.addEventListener("abort", () => cancellation.cancel());
      const casesRun = {
        controller,
        runner,
        run,
        settings: { ...settings, debug },
        token: cancellation.token,
      };
      const covered = await runCases(casesRun, cases, wholeSuites(controller, request));
      if (settings.coverage) coverage.report(run, covered);
    };
    const isDebugged = request.profile?.kind === vscode.TestRunProfileKind.Debug;
    turn = turn
      .then(() => (isDebugged ? debugging.launch("Agent tests", work, run) : work()))
      // A rejection that stayed in the chain would fail every later run.
      .catch(showFailure)
      .finally(() => run.end());
    await turn;
  }

  const profiles = PROFILES.map(([label, settings]) => {
    const { Run, Coverage } = vscode.TestRunProfileKind;
    const profile = controller.createRunProfile(
      label,
      settings.coverage ? Coverage : Run,
      (request, token) =>
        request.continuous
          ? runOnSave(token, (overtaken) => handleRun(renewed(request), settings, overtaken))
          : handleRun(request, settings),
      !settings.allowSideEffects && !settings.recordings,
    );
    // A save must never change an outside system, or replace a recording.
    profile.supportsContinuousRun = !settings.allowSideEffects && settings.recordings !== "record";
    profile.loadDetailedCoverage = async (_run, file) => coverage.detailsOf(file);
    return profile;
  });

  const { Debug } = vscode.TestRunProfileKind;
  controller.createRunProfile("Debug", Debug, (request) => handleRun(request, {}), true);
  controller.createRunProfile(
    "Debug a Replay",
    Debug,
    (request) => handleRun(request, { recordings: "replay" }),
    false,
  );

  async function runByTag(): Promise<void> {
    await discovered;
    const everything = new vscode.TestRunRequest(undefined, undefined, profiles[0]);
    const tag = await pickTags(requestedCases(controller, everything));
    if (tag.length > 0) await handleRun(everything, { tag });
  }

  return vscode.Disposable.from(
    controller,
    vscode.commands.registerCommand("agentGraph.runTestsByTag", () => runByTag().catch(showFailure)),
    language.onDidChange((uris) => Promise.allSettled(uris.map(refreshFile))),
    vscode.workspace.onDidChangeWorkspaceFolders(refreshAll),
  );
}
