import { join } from "node:path";
import * as vscode from "vscode";
import type { Evaluation } from "../../protocol/evaluation.ts";
import {
  listEvaluations,
  readCaseTrace,
  readEvaluation,
  reviewEvaluation,
} from "../../protocol/evaluation-requests.ts";
import type { FromView } from "../../protocol/webview.ts";
import { fileLocation } from "../editor/ranges.ts";
import { reveal } from "../editor/reveal.ts";
import { tabIcon, WebviewPage } from "../editor/webview-page.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import type { SuiteRef } from "./choose-suite.ts";

/** What the view is turned to. Without an id, it is the newest evaluation of `suite`. */
interface Choice {
  root: string;
  suite?: SuiteRef;
  id?: string;
  baseline?: string;
}

/** The editor tab that shows the evaluations of one `Tests` document. */
export class EvaluationView implements vscode.Disposable {
  private readonly extensionUri: vscode.Uri;
  private readonly runner: RunnerProcess;
  private open: { panel: vscode.WebviewPanel; page: WebviewPage } | undefined;
  private choice: Choice = { root: "" };
  private shown: Evaluation | undefined;

  constructor(extensionUri: vscode.Uri, runner: RunnerProcess) {
    this.extensionUri = extensionUri;
    this.runner = runner;
  }

  async show(choice: Choice): Promise<void> {
    this.choice = choice;
    if (this.open) {
      this.open.panel.reveal();
      return this.refresh();
    }
    const panel = vscode.window.createWebviewPanel(
      "agentGraph.evaluation",
      "Evaluations",
      vscode.ViewColumn.Active,
      { retainContextWhenHidden: true },
    );
    panel.iconPath = tabIcon(this.extensionUri);
    const page = new WebviewPage(panel.webview, this.extensionUri, "evaluation", (message) =>
      this.hear(message),
    );
    this.open = { panel, page };
    panel.onDidDispose(() => {
      page.close();
      this.open = undefined;
    });
  }

  private async refresh(): Promise<void> {
    const { choice, runner } = this;
    const { root, suite: wanted } = choice;
    const all = (await runner.request(listEvaluations, { root })).filter(
      ({ suite, file }) =>
        suite === wanted?.name && vscode.Uri.file(join(root, file)).toString() === wanted.uri,
    );
    const place = Math.max(
      0,
      all.findIndex(({ id }) => id === choice.id),
    );
    const read = async (id: string | undefined): Promise<Evaluation | undefined> =>
      id ? runner.request(readEvaluation, { root, id }) : undefined;
    const [shown, baseline] = [await read(all[place]?.id), await read(choice.baseline ?? all[place + 1]?.id)];
    if (choice !== this.choice) return;
    this.shown = shown;
    this.open?.page.send({ type: "evaluation", all, shown, baseline });
  }

  private async hear(message: FromView): Promise<unknown> {
    const { runner, shown, choice } = this;
    const { root, suite } = choice;
    if (message.type === "ready") return this.refresh();
    if (message.type === "evaluate") return vscode.commands.executeCommand("agentGraph.evaluate", suite);
    if (!shown) return;
    const { id } = shown;
    switch (message.type) {
      case "showEvaluation":
        return this.show({ root, suite, id: message.id, baseline: message.baseline });
      case "readCaseTrace": {
        const { caseId } = message;
        const trace = await runner.request(readCaseTrace, { root, id, caseId });
        return this.open?.page.send({ type: "caseTrace", id, caseId, trace });
      }
      case "revealFailure": {
        const failure = shown.cases.find((one) => one.id === message.caseId)?.failures[message.index];
        return (
          failure &&
          reveal(fileLocation(join(root, failure.file), failure.line, failure.column), { focus: true })
        );
      }
      case "review":
        this.choice = { ...choice, id };
        await runner.request(reviewEvaluation, { root, id, verdict: message.verdict, note: message.note });
        return this.refresh();
      default:
        return;
    }
  }

  dispose(): void {
    this.open?.panel.dispose();
  }
}
