import type * as vscode from "vscode";
import { registerCommands } from "./commands.ts";
import { Debugging } from "./debug/debugging.ts";
import { setContext } from "./editor/context-keys.ts";
import { EvaluationView } from "./evaluation/evaluation-view.ts";
import { GraphView } from "./graph/graph-view.ts";
import { LanguageService } from "./language-service.ts";
import { registerLenses } from "./lenses.ts";
import { OperationsView } from "./operations/operations-view.ts";
import { InlineResults } from "./playground/inline-results.ts";
import { PlaygroundView } from "./playground/playground-view.ts";
import { watchProjects } from "./projects.ts";
import { announceQuestions } from "./questions/announcements.ts";
import { continueExpiredRuns } from "./questions/expiry.ts";
import { RunControl } from "./runs/run-control.ts";
import { RunHistory } from "./runs/run-history.ts";
import { RunList } from "./runs/run-list.ts";
import { RunnerProcess } from "./runs/runner-process.ts";
import { showRunsInStatusBar } from "./runs/status-bar.ts";
import { Secrets } from "./secrets/secrets.ts";
import { registerSideView } from "./side-view/side-view.ts";
import { Starter } from "./starter/starter.ts";
import { TestCoverage } from "./testing/coverage.ts";
import { registerTests } from "./testing/test-controller.ts";
import { printTraces } from "./trace/trace-output.ts";
import { TraceView } from "./trace/trace-view.ts";
import { publishWorkflowFiles } from "./workflows/editor-buttons.ts";

export function start(context: vscode.ExtensionContext): void {
  const { extensionUri, workspaceState: memory } = context;
  const language = new LanguageService(context);
  const secrets = new Secrets(context.secrets, language);
  const runner = new RunnerProcess(context, secrets);
  const runs = new RunList();
  const history = new RunHistory(runner, runs);
  const control = new RunControl(runner, runs, history);
  const debugging = new Debugging(runner, language);
  const coverage = new TestCoverage();
  const graph = new GraphView({ extensionUri, language, runs, coverage });
  const trace = new TraceView({ extensionUri, language, runs, control });
  const starter = new Starter({ context, language, runner, graph });
  const evaluations = new EvaluationView(extensionUri, runner);
  const playground = new PlaygroundView({ extensionUri, language, runs, history, control, trace, memory });
  const inlineResults = new InlineResults(language, runner, runs);
  const operations = new OperationsView({ context, language, secrets, runner, runs, trace });
  context.subscriptions.push(
    playground,
    operations,
    inlineResults,
    language,
    secrets,
    runner,
    runs,
    history,
    coverage,
    graph,
    trace,
    debugging,
    evaluations,
  );

  setContext("active", true);
  language.start();
  context.subscriptions.push(
    registerLenses(language, runs),

    publishWorkflowFiles(language, runs),
    registerTests(language, runner, coverage, debugging),
    printTraces(runs),
    continueExpiredRuns(runs, control),
    showRunsInStatusBar(runs),
    announceQuestions({ runs, control, trace, playground }),
    watchProjects(language, (root) => Promise.all([secrets.announce(root), history.restore(root)])),
    registerCommands({
      language,
      secrets,
      runner,
      runs,
      history,
      control,
      graph,
      trace,
      playground,
      inlineResults,
      debugging,
      starter,
      evaluations,
      operations,
    }),
    registerSideView({ language, runs, history }),
  );
}
