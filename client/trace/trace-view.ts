import { join } from "node:path";
import * as vscode from "vscode";
import type { FromView } from "../../protocol/webview.ts";
import { fileLocation } from "../editor/ranges.ts";
import { reveal } from "../editor/reveal.ts";
import { WebviewPage } from "../editor/webview-page.ts";
import type { LanguageService } from "../language-service.ts";
import { questionsOf } from "../questions/open-questions.ts";
import { controlAgent } from "../runs/control-agent.ts";
import type { RunControl } from "../runs/run-control.ts";
import { RunFeed } from "../runs/run-feed.ts";
import type { RunList } from "../runs/run-list.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";
import { revealStep } from "../workflows/reveal-step.ts";

const VIEW_ID = "agentGraph.trace";

interface Parts {
  extensionUri: vscode.Uri;
  language: LanguageService;
  runs: RunList;
  control: RunControl;
}

/** The trace in the bottom panel. */
export class TraceView implements vscode.WebviewViewProvider, vscode.Disposable {
  private readonly parts: Parts;
  private readonly subscriptions: vscode.Disposable;
  private open: { view: vscode.WebviewView; page: WebviewPage; feed?: RunFeed } | undefined;

  constructor(parts: Parts) {
    this.parts = parts;
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(VIEW_ID, this, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
      parts.runs.onDidChange(() => this.showRun()),
      parts.runs.onDidChangeStatus(() => this.showBadge()),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const page = new WebviewPage(view.webview, this.parts.extensionUri, "trace", (message) =>
      this.hear(message),
    );
    this.open = { view, page };
    view.onDidDispose(() => (this.open = undefined));
    view.onDidChangeVisibility(() => this.parts.runs.notify());
    this.parts.runs.notify();
    this.showBadge();
  }

  isShowing(run: TrackedRun): boolean {
    return this.open?.view.visible === true && this.parts.runs.shown === run;
  }

  async reveal({ focus, run }: { focus: boolean; run?: TrackedRun }): Promise<void> {
    if (run) this.parts.runs.show(run);
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`, { preserveFocus: !focus });
  }

  private showRun(): void {
    const { shown } = this.parts.runs;
    this.open?.feed?.showRun(shown);
    this.open?.feed?.showQuestions(questionsOf(shown));
  }

  private showBadge(): void {
    const value = this.parts.runs.live.flatMap((run) => run.state.pendingApprovals).length;
    if (this.open)
      this.open.view.badge = { value, tooltip: value === 0 ? "" : `${value} waiting for an answer` };
  }

  private async hear(message: FromView): Promise<unknown> {
    const run = this.parts.runs.shown;
    if (message.type === "ready" && this.open) {
      this.open.feed = new RunFeed(this.open.page, { withReplies: true });
      return this.showRun();
    }
    if (message.type === "run") {
      return vscode.commands.executeCommand(
        "agentGraph.run",
        run && { uri: run.file?.toString(), name: run.workflow },
      );
    }
    return run && this.act(run, message);
  }

  /** Does what a view asks about a run. */
  async act(run: TrackedRun, message: FromView): Promise<unknown> {
    const { runs, control } = this.parts;
    switch (message.type) {
      case "showTrace":
        return this.reveal({ focus: true, run });
      case "stop":
        return control.stop(run);
      case "resume":
        return control.resume(run);
      case "control":
        return controlAgent(control, run, message.action);
      case "decide": {
        // The panel may have turned to a newer run while the click was on its way.
        const asking = runs.all.find(({ state }) => state.approvals.has(message.approvalId));
        return asking && control.decide(asking, message);
      }
      case "fork":
        return vscode.commands.executeCommand("agentGraph.fork", { runId: run.ref.runId, from: message.key });
      case "revealStep":
        return this.revealStep(run, message.step);
      case "revealVisit": {
        const { visits } = run.state;
        const visit = visits.get(message.key);
        // A tool that is not a step is written in its agent.
        const written = visit?.tool === undefined ? visit : visits.get(visit.parent ?? "");
        return written && this.revealStep(run, written.step);
      }
      case "revealError": {
        const { error } =
          (message.visit === undefined ? run.state : run.state.visits.get(message.visit)) ?? {};
        return (
          error?.file && reveal(fileLocation(join(run.ref.root, error.file), error.line), { focus: true })
        );
      }
      default:
        return;
    }
  }

  private revealStep({ file, workflow }: TrackedRun, step: string): Promise<void> {
    return revealStep(this.parts.language, { uri: file?.toString() ?? "", name: workflow, index: 0 }, step);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
