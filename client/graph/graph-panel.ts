import * as vscode from "vscode";
import type { GraphNode } from "../../protocol/outline.ts";
import type { FromView, GraphMessage, WorkflowRef } from "../../protocol/webview.ts";
import { itemAt, toLocation, toRange } from "../editor/ranges.ts";
import { reveal } from "../editor/reveal.ts";
import { tabIcon, WebviewPage } from "../editor/webview-page.ts";
import type { LanguageService } from "../language-service.ts";
import { RunFeed } from "../runs/run-feed.ts";
import type { RunList } from "../runs/run-list.ts";
import type { TestCoverage } from "../testing/coverage.ts";
import { calleeIn } from "../workflows/reveal-step.ts";
import { CanvasEditor } from "./canvas-editor.ts";
import { followCursor } from "./follow-cursor.ts";
import { pickStep } from "./pick-step.ts";

export interface GraphParts {
  extensionUri: vscode.Uri;
  language: LanguageService;
  runs: RunList;
  coverage: TestCoverage;
}

/** Broken YAML can garble the very id that says whose a problem is. Its line still tells. */
function onOldPicture(problems: GraphMessage["problems"], nodes: GraphNode[]): GraphMessage["problems"] {
  const drawn = new Set<string | undefined>(nodes.map(({ id }) => id));
  return problems.map((problem) =>
    drawn.has(problem.step) ? problem : { ...problem, step: itemAt(nodes, toRange(problem.range).start)?.id },
  );
}

/** An open graph. Like a preview, it turns to whichever workflow the cursor is in. */
export class GraphPanel {
  readonly panel: vscode.WebviewPanel;
  private readonly parts: GraphParts;
  private readonly page: WebviewPage;
  private readonly editor: CanvasEditor;
  private feed: RunFeed | undefined;
  private shown: GraphMessage;
  /** Counts requests for the picture, so that the answer to an overtaken one is dropped. */
  private requests = 0;

  constructor(panel: vscode.WebviewPanel, workflow: WorkflowRef, parts: GraphParts) {
    const { extensionUri, language, runs } = parts;
    this.panel = panel;
    this.parts = parts;
    this.shown = { type: "graph", workflow, stale: false, problems: [] };
    this.page = new WebviewPage(panel.webview, extensionUri, "graph", (message) => this.hear(message));
    this.editor = new CanvasEditor(language, this.page, panel);
    panel.iconPath = tabIcon(extensionUri);

    const subscriptions = vscode.Disposable.from(
      language.onDidChange((uris) => uris.includes(this.workflow.uri) && this.redraw({ scroll: false })),
      runs.onDidChange(() => this.showRun()),
      parts.coverage.onDidChange(() => this.showCoverage()),
      followCursor(language, (moved) => this.turnTo(moved)),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        const renamed = files.find(({ oldUri }) => oldUri.toString() === this.workflow.uri);
        if (renamed) this.turnTo({ ...this.workflow, uri: renamed.newUri.toString() });
      }),
    );
    panel.onDidDispose(() => {
      subscriptions.dispose();
      this.page.close();
      this.requests++;
    });
  }

  get workflow(): WorkflowRef {
    return this.shown.workflow;
  }

  turnTo(workflow: WorkflowRef): void {
    if (workflow.uri === this.workflow.uri && workflow.index === this.workflow.index)
      return this.showCursor(true);
    this.shown = { type: "graph", workflow, stale: false, problems: [] };
    void this.redraw({ scroll: true });
  }

  private async redraw({ scroll }: { scroll: boolean }): Promise<void> {
    const request = ++this.requests;
    const reply = await this.parts.language.graph(this.workflow);
    if (request !== this.requests) return;
    const picture = reply.picture ?? this.shown.picture;
    const workflow = { ...this.workflow, name: picture?.workflow ?? this.workflow.name };
    const problems = reply.picture ? reply.problems : onOldPicture(reply.problems, picture?.nodes ?? []);
    this.shown = { type: "graph", workflow, picture, stale: !reply.picture, problems };
    this.panel.title = `Graph: ${workflow.name}`;
    this.page.send(this.shown);
    this.showCursor(scroll);
    this.showRun();
    this.showCoverage();
  }

  private showCoverage(): void {
    this.page.send(this.parts.coverage.messageFor(this.workflow));
  }

  private showCursor(scroll: boolean): void {
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    const editor = editors.find((candidate) => candidate?.document.uri.toString() === this.workflow.uri);
    const node = editor && itemAt(this.shown.picture?.nodes ?? [], editor.selection.active);
    this.page.send({ type: "cursor", step: node?.id, scroll });
  }

  private showRun(): void {
    this.feed?.showRun(this.parts.runs.shownFor(this.workflow));
  }

  private async open(callee: WorkflowRef): Promise<void> {
    const outline = await this.parts.language.outline(vscode.Uri.parse(callee.uri));
    const range = outline?.workflows[callee.index]?.range;
    if (range)
      await reveal(toLocation(callee.uri, { start: range.start, end: range.start }), { focus: false });
    this.turnTo(callee);
  }

  private async hear(message: FromView): Promise<unknown> {
    const { picture, problems, workflow } = this.shown;
    switch (message.type) {
      case "ready":
        this.feed = new RunFeed(this.page, { withReplies: false });
        return Promise.all([this.redraw({ scroll: true }), this.editor.sendPalette()]);
      case "canvas":
        return this.editor.hear(message.message, workflow);
      case "revealStep": {
        // Selecting a step does not bring back text that the user has put away.
        const isShown = ({ document }: vscode.TextEditor): boolean =>
          document.uri.toString() === workflow.uri;
        if (!message.focus && !vscode.window.visibleTextEditors.some(isShown)) return undefined;
        const node = picture?.nodes.find(({ id }) => id === message.step);
        return node && reveal(toLocation(workflow.uri, node.range), message);
      }
      case "findStep": {
        const step = await pickStep(picture?.nodes ?? []);
        return step === undefined ? undefined : this.page.send({ type: "found", step });
      }
      case "openWorkflow":
        return this.open(calleeIn(picture, message.name));
      case "revealProblem": {
        const problem = problems[message.index];
        return problem && reveal(toLocation(workflow.uri, problem.range), { focus: true });
      }
      case "showTrace": {
        const run = this.parts.runs.shownFor(workflow);
        return vscode.commands.executeCommand("agentGraph.showTrace", run?.ref);
      }
      default:
        return undefined;
    }
  }
}
