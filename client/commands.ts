import * as vscode from "vscode";
import type { ControlAction } from "../protocol/events.ts";
import type { RunRef } from "../protocol/runner.ts";
import { type ConnectionRef, testConnection } from "./connections/test-connection.ts";
import { debugWorkflow } from "./debug/debug-workflow.ts";
import type { Debugging } from "./debug/debugging.ts";
import { showFailure } from "./editor/messages.ts";
import { requireTrust } from "./editor/trust.ts";
import type { SuiteRef } from "./evaluation/choose-suite.ts";
import { evaluate, showEvaluations } from "./evaluation/commands.ts";
import type { EvaluationView } from "./evaluation/evaluation-view.ts";
import { saveAsTestCase } from "./evaluation/save-case.ts";
import type { GraphView } from "./graph/graph-view.ts";
import { type ImportArgument, importFiles } from "./import/import-files.ts";
import type { LanguageService } from "./language-service.ts";
import type { OperationsView } from "./operations/operations-view.ts";
import type { InlineResults } from "./playground/inline-results.ts";
import type { PlaygroundView } from "./playground/playground-view.ts";
import { runToCursor, runWorkflow } from "./playground/run-workflow.ts";
import { chooseRun, controlAgent } from "./runs/control-agent.ts";
import { type ForkRequest, forkRun } from "./runs/fork-run.ts";
import { pickRun } from "./runs/pick-run.ts";
import type { RunControl } from "./runs/run-control.ts";
import type { RunHistory, StoredRun } from "./runs/run-history.ts";
import type { RunList } from "./runs/run-list.ts";
import type { RunnerProcess } from "./runs/runner-process.ts";
import type { Secrets } from "./secrets/secrets.ts";
import { setSecret } from "./secrets/set-secret.ts";
import type { Starter } from "./starter/starter.ts";
import type { TraceView } from "./trace/trace-view.ts";
import { publishWorkflow } from "./versions/publish-workflow.ts";
import {
  chooseWorkflow,
  type Workflow,
  type WorkflowArgument,
  type WorkflowRequest,
} from "./workflows/choose-workflow.ts";
import { showExport } from "./workflows/export-graph.ts";

interface Parts {
  starter: Starter;
  language: LanguageService;
  secrets: Secrets;
  runner: RunnerProcess;
  runs: RunList;
  history: RunHistory;
  control: RunControl;
  debugging: Debugging;
  graph: GraphView;
  trace: TraceView;
  playground: PlaygroundView;
  inlineResults: InlineResults;
  evaluations: EvaluationView;
  operations: OperationsView;
}

export function registerCommands(parts: Parts): vscode.Disposable {
  const { language, secrets, runs, history, control, graph, trace } = parts;

  /** A title button passes its editor's URI, which for the graph is not a file's. */
  function requestOf(argument: WorkflowArgument): WorkflowRequest {
    const given =
      argument instanceof vscode.Uri
        ? argument.scheme === "file"
          ? { uri: argument.toString() }
          : {}
        : argument;
    return given?.uri === undefined ? { ...graph.focusedWorkflow, ...given } : given;
  }

  const controlling = (action: ControlAction) => async (): Promise<void> => {
    const run = await chooseRun(
      runs.live.filter((live) => live.hasLiveAgent),
      "No AutonomousAgent is at work.",
    );
    if (run) await controlAgent(control, run, action);
  };

  type WorkflowCommand = (workflow: Workflow, request: WorkflowRequest) => unknown;
  const onWorkflow =
    (command: WorkflowCommand) =>
    async (argument: WorkflowArgument): Promise<unknown> => {
      const request = requestOf(argument);
      const workflow = await chooseWorkflow(language, request);
      return workflow && command(workflow, request);
    };
  const onTrustedWorkflow =
    (command: WorkflowCommand) =>
    async (argument: WorkflowArgument): Promise<unknown> =>
      requireTrust() ? onWorkflow(command)(argument) : undefined;

  const commands: Record<string, (argument: never) => Promise<unknown>> = {
    run: onTrustedWorkflow((workflow, { input }) => runWorkflow(parts, workflow, { input })),
    runToStep: onTrustedWorkflow((workflow, { input }) => runToCursor(parts, workflow, input)),
    debug: onTrustedWorkflow((workflow, { input }) => debugWorkflow(parts, workflow, input)),
    publish: onTrustedWorkflow(({ ref }) => publishWorkflow(parts.runner, ref)),
    showGraph: onWorkflow(({ ref }) => graph.show(ref)),
    clearResults: async () => parts.inlineResults.clear(),
    async stop(argument: WorkflowArgument) {
      const { uri, name } = requestOf(argument);
      const chosen = runs.live.filter((run) => run.isOf(uri, name));
      await Promise.all(chosen.map((run) => control.stop(run)));
    },
    pause: controlling("pause"),
    steer: controlling("steer"),
    abort: controlling("abort"),
    async resume() {
      const run = await chooseRun(
        runs.live.filter(({ state }) => state.isPaused),
        "No agent is paused.",
      );
      if (run) await control.resume(run);
    },
    async newConversation(argument: WorkflowArgument) {
      const workflow = await chooseWorkflow(language, requestOf(argument ?? parts.playground.workflow));
      if (workflow) parts.playground.newConversation(workflow);
    },
    showTrace: (ref?: RunRef) => trace.reveal({ focus: true, run: ref && runs.find(ref.runId) }),
    async showRun() {
      const run = await pickRun(history);
      if (run) await trace.reveal({ focus: true, run });
    },
    async reopenConversation() {
      const run = await pickRun(history, "Choose a run to reopen its conversation");
      if (!run) return;
      await trace.reveal({ focus: false, run });
      await parts.playground.reopen(run);
    },
    fork: (request?: ForkRequest) => forkRun(parts, request),
    openRun: async (run: StoredRun) => trace.reveal({ focus: false, run: await history.load(run) }),
    newAgent: (folder: unknown) => parts.starter.newAgent(folder),
    newFromTemplate: (folder: unknown) => parts.starter.newFromTemplate(folder),
    import: (argument: ImportArgument) => importFiles(language, argument),
    getStarted: () => parts.starter.showWalkthrough(),
    exportMermaid: onWorkflow((workflow) => showExport(language, workflow, "mermaid")),
    exportJson: onWorkflow((workflow) => showExport(language, workflow, "json")),
    saveAsTestCase: () => saveAsTestCase(language, runs.shown),
    evaluate: (ref?: SuiteRef) => evaluate(parts, ref),
    showEvaluations: (ref?: SuiteRef) => showEvaluations(parts, ref),
    showOperations: () => parts.operations.show(),
    testConnection: (ref: ConnectionRef) => testConnection(parts.runner, ref),
    setSecret: () => setSecret(language, secrets),
  };

  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`agentGraph.${name}`, (argument: never) =>
        command(argument).catch(showFailure),
      ),
    ),
  );
}
