import { type ChildProcess, fork } from "node:child_process";
import * as vscode from "vscode";
import {
  CancellationToken,
  createMessageConnection,
  ErrorCodes,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
  type NotificationType,
  type RequestParam,
  type RequestType,
  ResponseError,
} from "vscode-jsonrpc/node";
import { readSecrets } from "../../protocol/runner.ts";
import { UNTRUSTED } from "../editor/trust.ts";
import { lendModels } from "../models/lend-models.ts";
import type { Secrets } from "../secrets/secrets.ts";

/** The runner's process. It starts with the first request, and again with the first after it has died. */
export class RunnerProcess implements vscode.Disposable {
  private readonly script: string;
  private readonly secrets: Secrets;
  private readonly notified = new vscode.EventEmitter<{ method: string; params: unknown }>();
  private current: { child: ChildProcess; connection: MessageConnection } | undefined;

  constructor(context: vscode.ExtensionContext, secrets: Secrets, script = "dist/runner.js") {
    this.script = context.asAbsolutePath(script);
    this.secrets = secrets;
  }

  get isRunning(): boolean {
    return this.current !== undefined;
  }

  async request<Params, Result>(
    type: RequestType<Params, Result, void>,
    params: RequestParam<Params>,
    token: CancellationToken = CancellationToken.None,
  ): Promise<Result> {
    if (!vscode.workspace.isTrusted) throw new Error(UNTRUSTED);
    this.current ??= this.start();
    try {
      return await this.current.connection.sendRequest(type, params, token);
    } catch (error) {
      if (!(error instanceof ResponseError) || error.code !== ErrorCodes.PendingResponseRejected) throw error;
      throw new Error("The Agent Graph runner ended unexpectedly. Try again: a new one starts by itself.");
    }
  }

  /** Unlike a connection's handlers, these outlive the process. */
  onNotification<Params>(type: NotificationType<Params>, hear: (params: Params) => void): vscode.Disposable {
    return this.notified.event(({ method, params }) => method === type.method && hear(params as Params));
  }

  private start(): NonNullable<RunnerProcess["current"]> {
    const child = fork(this.script, {
      execArgv: ["--disable-warning=ExperimentalWarning"],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const connection = createMessageConnection(new IPCMessageReader(child), new IPCMessageWriter(child));
    const ended = (): void => {
      if (this.current?.child === child) this.current = undefined;
      connection.dispose();
    };
    child.once("exit", ended).on("error", ended);
    connection.onRequest(readSecrets, ({ root, names }) => this.secrets.read(root, names));
    lendModels(connection);
    connection.onNotification((method: string, params: unknown) => this.notified.fire({ method, params }));
    connection.listen();
    return { child, connection };
  }

  /** The runner ends its requests and exits when its channel closes. */
  dispose(): void {
    if (this.current?.child.connected) this.current.child.disconnect();
  }
}
