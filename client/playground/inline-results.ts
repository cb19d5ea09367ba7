import * as vscode from "vscode";
import { jsonStart } from "../../protocol/json-start.ts";
import { isLive } from "../../protocol/run-state.ts";
import { runEvents } from "../../protocol/runner.ts";
import type { WorkflowRef } from "../../protocol/webview.ts";
import { setContext } from "../editor/context-keys.ts";
import { toRange } from "../editor/ranges.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunList } from "../runs/run-list.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";
import { workflowId } from "./conversation.ts";
import { stepSummary, type StepVisits, visitsByStep } from "./step-summary.ts";

const REDRAW_MS = 150;
const HOVER_LENGTH = 4000;

interface Written {
  line: number;
  text: string;
}

interface Result {
  run: TrackedRun;
  workflow: WorkflowRef;
  /** The steps as they ran. */
  ran: Map<string, Written>;
  /** The steps as of a version of the document. */
  now: { version: number; steps: Map<string, Written> };
}

function hoverOf({ visit: { error, result } }: StepVisits): vscode.MarkdownString | undefined {
  if (!error && result === undefined) return undefined;
  const start: unknown = error ?? JSON.parse(jsonStart(result ?? null, HOVER_LENGTH));
  // No line of JSON can close the fence.
  const text = JSON.stringify(start, null, 2).slice(0, HOVER_LENGTH);
  return new vscode.MarkdownString().appendCodeblock(text, "json");
}

/**
 * Shows after each step's first line what it did in the workflow's latest run from this window.
 * A result moves with its step, and shows only while the step's text is what ran.
 */
export class InlineResults implements vscode.Disposable {
  private readonly language: LanguageService;
  private readonly results = new Map<string, Result>();
  private readonly style = vscode.window.createTextEditorDecorationType({
    after: { margin: "0 0 0 2em", fontStyle: "italic" },
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedOpen,
  });
  private readonly subscriptions: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;

  constructor(language: LanguageService, runner: RunnerProcess, runs: RunList) {
    this.language = language;
    this.subscriptions = vscode.Disposable.from(
      this.style,
      runner.onNotification(runEvents, ({ events, ...ref }) => {
        // Its file may be gone by now, and then there is nothing to mark.
        if (events[0]?.type === "run.started") this.begin(runs.track(ref)).catch(() => undefined);
      }),
      runs.onDidChange(() => this.redrawSoon()),
      language.onDidChange(() => this.redrawSoon()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.redrawSoon()),
    );
  }

  clear(): void {
    this.results.clear();
    this.redrawSoon();
  }

  private async begin(run: TrackedRun): Promise<void> {
    if (!run.file) return;
    const workflow = { uri: run.file.toString(), name: run.workflow, index: -1 };
    const now = await this.read(await vscode.workspace.openTextDocument(run.file), workflow);
    this.results.set(workflowId(workflow), { run, workflow, ran: now.steps, now });
    this.redrawSoon();
  }

  private async read(document: vscode.TextDocument, workflow: WorkflowRef): Promise<Result["now"]> {
    const { version } = document;
    const { picture } = await this.language.graph(workflow);
    if (version !== document.version) return this.read(document, workflow);
    const steps = (picture?.nodes ?? [])
      .filter(({ role }) => !role)
      .map(
        ({ id, range }) => [id, { line: range.start.line, text: document.getText(toRange(range)) }] as const,
      );
    return { version, steps: new Map(steps) };
  }

  private redrawSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      setContext("hasResults", this.results.size > 0);
      void Promise.allSettled(vscode.window.visibleTextEditors.map((editor) => this.redraw(editor)));
    }, REDRAW_MS);
  }

  private async redraw(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const results = [...this.results.values()].filter(
      ({ workflow }) => workflow.uri === document.uri.toString(),
    );
    for (const result of results)
      if (result.now.version !== document.version) result.now = await this.read(document, result.workflow);
    editor.setDecorations(
      this.style,
      results.flatMap((result) => this.marksOf(result, document)),
    );
  }

  private marksOf({ run, ran, now }: Result, document: vscode.TextDocument): vscode.DecorationOptions[] {
    const visited = visitsByStep(run.state.visits.values());
    return [...now.steps].flatMap(([id, { line, text }]) => {
      const visits = visited.get(id);
      if (!visits || ran.get(id)?.text !== text) return [];
      const { end } = document.lineAt(line).range;
      const color = visits.visit.status === "failed" ? "editorError.foreground" : "editorCodeLens.foreground";
      const contentText = stepSummary(visits, isLive(run.status));
      return {
        range: new vscode.Range(end, end),
        hoverMessage: hoverOf(visits),
        renderOptions: { after: { contentText, color: new vscode.ThemeColor(color) } },
      };
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }
}
