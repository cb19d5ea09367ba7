import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { type EvaluationRef, evaluateSuite, evaluationProgress } from "../../protocol/evaluation-requests.ts";
import { withoutLinks } from "../editor/escaping.ts";
import { requireTrust } from "../editor/trust.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { sourceOf } from "../runs/source.ts";
import { chooseSuite, type SuiteRef } from "./choose-suite.ts";
import type { EvaluationView } from "./evaluation-view.ts";

interface Parts {
  language: LanguageService;
  runner: RunnerProcess;
  evaluations: EvaluationView;
}

function runWithProgress(runner: RunnerProcess, { uri, name }: SuiteRef): Thenable<EvaluationRef | null> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: withoutLinks(`Evaluating ${name}`),
    cancellable: true,
  };
  return vscode.window.withProgress(options, (progress, token) => {
    const job = randomUUID();
    let reported = 0;
    const listener = runner.onNotification(evaluationProgress, ({ job: other, done, total }) => {
      if (other !== job) return;
      progress.report({ message: `${done} of ${total}`, increment: (100 * (done - reported)) / total });
      reported = done;
    });
    return runner
      .request(evaluateSuite, { ...sourceOf(vscode.Uri.parse(uri)), suite: name, job }, token)
      .finally(() => listener.dispose());
  });
}

export async function evaluate(
  { language, runner, evaluations }: Parts,
  ref: SuiteRef | undefined,
): Promise<void> {
  const suite = requireTrust() && (await chooseSuite(language, ref));
  const made = suite && (await runWithProgress(runner, suite));
  if (made) await evaluations.show({ ...made, suite });
}

export async function showEvaluations(
  { language, evaluations }: Parts,
  ref: SuiteRef | undefined,
): Promise<void> {
  const suite = requireTrust() && (await chooseSuite(language, ref));
  if (suite) await evaluations.show({ root: suite.root, suite });
}
