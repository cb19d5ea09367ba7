import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { own } from "../../language/json.ts";
import * as protocol from "../../protocol/debug.ts";
import { withoutLinks } from "../editor/escaping.ts";
import { messageOf, showFailure } from "../editor/messages.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { placeAt, stopPlaces } from "./breakpoints.ts";
import { Inspector } from "./inspector.ts";

/** What a session runs. Its requests give `session` as their `debug`, and `stopped` is aborted by Stop. */
export type DebugJob = (session: string, stopped: AbortSignal) => Promise<unknown>;

const CAPABILITIES: Dap.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsSetVariable: true,
};

/** Speaks the Debug Adapter Protocol for one session of the runner's. */
export class DebugAdapter implements vscode.DebugAdapter {
  private readonly sent = new vscode.EventEmitter<vscode.DebugProtocolMessage>();
  readonly onDidSendMessage = this.sent.event;
  private readonly session = crypto.randomUUID();
  private readonly stopping = new AbortController();
  private readonly runner: RunnerProcess;
  private readonly language: LanguageService;
  private readonly subscriptions: vscode.Disposable;
  private readonly handlers: Record<string, (args: never) => unknown>;
  private sequence = 0;
  private breakpoints = 0;

  constructor(runner: RunnerProcess, language: LanguageService, job: DebugJob) {
    this.runner = runner;
    this.language = language;
    const { session } = this;
    const inspector = new Inspector(runner, session);
    const moving =
      (move: protocol.Move) =>
      async ({ threadId: thread }: Dap.NextArguments): Promise<Dap.ContinueResponse["body"]> => {
        // The editor would assume it, but not if another thread stops before the answer comes.
        this.continued(thread);
        await runner.request(protocol.moveThread, { session, thread, move });
        return { allThreadsContinued: false };
      };
    this.handlers = {
      initialize: () => CAPABILITIES,
      launch: async () => {
        await runner.request(protocol.openDebug, { session });
        this.event("initialized");
      },
      setBreakpoints: (args: Dap.SetBreakpointsArguments) => this.setBreakpoints(args),
      configurationDone: () => {
        void job(session, this.stopping.signal)
          .catch(showFailure)
          .finally(() => this.event("terminated"));
      },
      disconnect: () => this.stop(),
      pause: () => runner.request(protocol.pauseDebug, { session }),
      continue: moving("continue"),
      next: moving("over"),
      stepIn: moving("in"),
      stepOut: moving("out"),
      threads: () => inspector.threads(),
      stackTrace: inspector.stackTrace.bind(inspector),
      scopes: inspector.scopes.bind(inspector),
      variables: inspector.variables.bind(inspector),
      setVariable: inspector.setVariable.bind(inspector),
      evaluate: inspector.evaluate.bind(inspector),
    };
    this.subscriptions = vscode.Disposable.from(
      runner.onNotification(protocol.threadsChanged, (changed) => {
        if (changed.session !== session) return;
        for (const threadId of inspector.listed)
          if (!changed.all.includes(threadId)) this.event("thread", { reason: "exited", threadId });
        // This has the editor read them all again. Said of a stopped thread, it would keep that from getting the focus.
        const [threadId] = changed.running;
        if (threadId !== undefined) this.event("thread", { reason: "started", threadId });
      }),
      runner.onNotification(protocol.threadStopped, (stop) => stop.session === session && this.stopped(stop)),
      runner.onNotification(
        protocol.threadReleased,
        (one) => one.session === session && this.continued(one.thread),
      ),
    );
  }

  async handleMessage(message: vscode.DebugProtocolMessage): Promise<void> {
    const { seq, command, arguments: args } = message as Dap.Request;
    const response = { type: "response", request_seq: seq, command };
    try {
      const handler = own(this.handlers, command);
      if (!handler) throw new Error(`The Agent Graph debugger has no "${command}".`);
      this.send({ ...response, success: true, body: (await handler(args as never)) ?? undefined });
    } catch (error) {
      this.send({ ...response, success: false, message: messageOf(error) });
    }
  }

  private send(message: object): void {
    this.sent.fire({ seq: ++this.sequence, ...message });
  }

  private event(event: string, body?: object): void {
    this.send({ type: "event", event, body });
  }

  private continued(threadId: number): void {
    this.event("continued", { threadId, allThreadsContinued: false });
  }

  private stopped({ thread, reason, breakpoints, warning }: protocol.Stop): void {
    if (warning) this.event("output", { category: "important", output: `${withoutLinks(warning)}\n` });
    this.event("stopped", {
      threadId: thread,
      reason,
      hitBreakpointIds: breakpoints,
      allThreadsStopped: false,
    });
  }

  private async setBreakpoints({
    source,
    breakpoints = [],
  }: Dap.SetBreakpointsArguments): Promise<Dap.SetBreakpointsResponse["body"]> {
    const file = source.path ?? "";
    const places = await stopPlaces(this.language, file);
    const asked = breakpoints.map(({ line, condition }) => ({
      id: ++this.breakpoints,
      condition,
      place: placeAt(places, line),
    }));
    const placed = asked.flatMap(({ id, condition, place }) => (place ? { id, condition, ...place } : []));
    const faults = await this.runner.request(protocol.setBreakpoints, {
      session: this.session,
      file,
      breakpoints: placed,
    });
    return {
      breakpoints: asked.map(({ id, place }) => {
        if (!place) return { id, verified: false, message: "No step of a workflow is on this line." };
        const message = faults[placed.findIndex((one) => one.id === id)] ?? undefined;
        return { id, verified: message === undefined, message, line: place.range.start.line + 1 };
      }),
    };
  }

  private async stop(): Promise<void> {
    if (this.stopping.signal.aborted) return;
    this.stopping.abort();
    if (this.runner.isRunning) await this.runner.request(protocol.closeDebug, { session: this.session });
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.stop().catch(showFailure);
  }
}
