import * as vscode from "vscode";
import type { Json } from "../../protocol/events.ts";
import type { ChatTurn, ComposerMessage } from "../../protocol/playground.ts";
import type { RunResult } from "../../protocol/results.ts";
import type { FromView, WorkflowRef } from "../../protocol/webview.ts";
import { messageOf, showFailure } from "../editor/messages.ts";
import { WebviewPage } from "../editor/webview-page.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunControl } from "../runs/run-control.ts";
import type { RunHistory } from "../runs/run-history.ts";
import type { RunList } from "../runs/run-list.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";
import type { TraceView } from "../trace/trace-view.ts";
import { type Workflow, workflowsOf } from "../workflows/choose-workflow.ts";
import { Chat } from "./chat.ts";
import { ChatFeed } from "./chat-feed.ts";
import { workflowId } from "./conversation.ts";
import { readInput } from "./input-form.ts";

const VIEW_ID = "agentGraph.playground";
const LAST_WORKFLOW = "playground";

const NO_WORKFLOW: ComposerMessage = {
  type: "composer",
  fields: [],
  isMessage: true,
  attachments: [],
  allowSideEffects: false,
  isBusy: false,
  offers: 0,
};

interface Parts {
  extensionUri: vscode.Uri;
  language: LanguageService;
  runs: RunList;
  history: RunHistory;
  control: RunControl;
  trace: TraceView;
  memory: vscode.Memento;
}

export interface Opening {
  /** With one, the workflow runs at once. Otherwise the last one is offered. */
  input?: Json;
  until?: string;
  debug?: Chat["debug"];
}

/** The chat in the side bar, where it covers neither the text, the graph nor the trace. */
export class PlaygroundView implements vscode.WebviewViewProvider, vscode.Disposable {
  private readonly parts: Parts;
  private readonly subscriptions: vscode.Disposable;
  private readonly chats = new Map<string, Chat>();
  private chat: Chat | undefined;
  private view: vscode.WebviewView | undefined;
  private feed: ChatFeed | undefined;

  constructor(parts: Parts) {
    this.parts = parts;
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(VIEW_ID, this, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
      parts.runs.onDidChange(() => this.redraw()),
      // Any file can matter: a called workflow has steps that write, too.
      parts.language.onDidChange(() => this.chat && this.follow(this.chat.workflow.ref).catch(showFailure)),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const page: WebviewPage = new WebviewPage(
      view.webview,
      this.parts.extensionUri,
      "playground",
      (message) =>
        (message.type === "ready" ? this.begin(page) : this.hear(message)).finally(() => this.redraw()),
    );
    this.view = view;
    view.onDidDispose(() => ([this.view, this.feed] = [undefined, undefined]));
    view.onDidChangeVisibility(() => this.parts.runs.notify());
    this.parts.runs.notify();
  }

  get workflow(): WorkflowRef | undefined {
    return this.chat?.workflow.ref;
  }

  isShowing(run: TrackedRun): boolean {
    const { view, workflow } = this;
    return view?.visible === true && workflow !== undefined && run.isOf(workflow.uri, workflow.name);
  }

  async open(workflow: Workflow, { input, until, debug }: Opening): Promise<RunResult | undefined> {
    const chat = this.turnTo(workflow);
    [chat.until, chat.debug, chat.refusal] = [until, debug, undefined];
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`, { preserveFocus: input !== undefined });
    if (input !== undefined) return this.start(chat, input);
    chat.offers++;
    this.redraw();
    return undefined;
  }

  newConversation(workflow: Workflow): void {
    const chat = this.turnTo(workflow);
    chat.conversation.startAfresh();
    [chat.refusal, chat.starting] = [undefined, undefined];
    this.redraw();
  }

  /** Turns to the conversation that a run was a turn of, so that the next message continues it. */
  async reopen(run: TrackedRun): Promise<void> {
    const { language, history } = this.parts;
    const workflows = workflowsOf(run.file && (await language.outline(run.file)));
    const workflow = workflows.find(({ name }) => name === run.workflow);
    if (!workflow)
      throw new Error(
        `"${run.workflow}" is no longer in ${run.state.started?.file}, so only the run's trace is shown.`,
      );
    const stored = (await history.recent())
      .filter(
        ({ root, workflow: name, file }) =>
          root === run.ref.root && name === run.workflow && file === run.state.started?.file,
      )
      .map(({ root, run_id: runId }) => ({ root, runId }));
    await this.turnTo(workflow).conversation.reopen(run, stored.reverse(), history);
    await this.open(workflow, {});
  }

  private turnTo(workflow: Workflow): Chat {
    const { memory, history, runs } = this.parts;
    const id = workflowId(workflow.ref);
    const known = this.chats.get(id);
    const chat = known ?? new Chat(workflow, memory);
    if (!known) void chat.conversation.restore(history).then(() => this.redraw());
    if (chat !== this.chat) {
      void memory.update(LAST_WORKFLOW, workflow.ref);
      runs.notify();
    }
    chat.workflow = workflow;
    this.chats.set(id, chat);
    return (this.chat = chat);
  }

  /** Takes up the workflow as it is written now. While it cannot be read, the last form stays. */
  private async follow({ uri, name, index }: WorkflowRef): Promise<void> {
    const before = this.chat;
    const workflows = workflowsOf(await this.parts.language.outline(vscode.Uri.parse(uri)));
    const workflow = workflows.find((candidate) => candidate.name === name) ?? workflows[index];
    if (!workflow || this.chat !== before) return;
    this.turnTo(workflow);
    this.redraw();
  }

  private async begin(page: WebviewPage): Promise<void> {
    const last = this.parts.memory.get<WorkflowRef>(LAST_WORKFLOW);
    this.feed = new ChatFeed(page);
    if (last && !this.chat) await this.follow(last);
  }

  private ownTurns(chat: Chat): ChatTurn[] {
    return chat.conversation.turns(this.parts.runs.all).filter(({ isGuest }) => !isGuest);
  }

  private redraw(): void {
    const { chat, chats, feed, parts } = this;
    // One that is out of sight still has to note its runs.
    for (const other of chats.values()) if (other !== chat) other.conversation.turns(parts.runs.all);
    const composer = chat?.composer(this.ownTurns(chat)) ?? NO_WORKFLOW;
    feed?.show(composer, chat?.conversation.turns(parts.runs.all) ?? []);
  }

  private async start(chat: Chat, input: Json): Promise<RunResult | undefined> {
    const newest = (): string | undefined => this.ownTurns(chat).at(-1)?.runId;
    const [params, starting] = [chat.nextRun(input), { after: newest() }];
    chat.starting = starting;
    this.redraw();
    try {
      // The debugger's own view is about to cover the chat.
      if (chat.debug) await this.parts.trace.reveal({ focus: false });
      return await (chat.debug?.(params) ?? this.parts.control.start(params));
    } catch (error) {
      if (newest() === starting.after) chat.attachments = params.attachments ?? [];
      throw error;
    } finally {
      if (chat.starting === starting) chat.starting = undefined;
      this.redraw();
    }
  }

  private async submit(chat: Chat, texts: string[]): Promise<void> {
    const read = readInput(chat.workflow, texts);
    if ("problem" in read) return chat.refuse(read.problem);
    const before = this.ownTurns(chat).at(-1)?.runId;
    try {
      await this.start(chat, read.input);
    } catch (error) {
      // Once the run has begun, the fault is not the input's.
      if (this.ownTurns(chat).at(-1)?.runId !== before) throw error;
      chat.refuse(messageOf(error));
    }
  }

  private async hear(message: FromView): Promise<unknown> {
    const { chat } = this;
    const { runs, history, control, trace } = this.parts;
    if (message.type === "run") return vscode.commands.executeCommand("agentGraph.run");
    if (!chat) return undefined;
    switch (message.type) {
      case "submit":
        return this.submit(chat, message.texts);
      case "attach":
        return chat.attach();
      case "detach":
        return chat.attachments.splice(message.index, 1);
      case "allowSideEffects":
        return (chat.allowsSideEffects = message.allow);
      case "runToEnd":
        return (chat.until = undefined);
      case "stopDebugging":
        return (chat.debug = undefined);
      case "cancel": {
        const running = runs.live.filter(
          ({ status, state }) => status === "running" && state.started?.session === chat.conversation.session,
        );
        return Promise.all(running.map((run) => control.stop(run)));
      }
      case "inTurn": {
        const ref = chat.conversation.refOf(message.runId);
        const run = runs.find(message.runId) ?? (ref && (await history.open(ref)));
        return run && trace.act(run, message.message);
      }
      default:
        return undefined;
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
