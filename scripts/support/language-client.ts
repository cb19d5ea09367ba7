import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";
import type {
  ClientCapabilities,
  InitializeResult,
  PublishDiagnosticsParams,
  TextDocumentContentChangeEvent,
} from "vscode-languageserver";

export function uriOf(path: string): string {
  return pathToFileURL(path).href;
}

/** An editor's side of the protocol, for tests and benchmarks. */
export class LanguageClient {
  readonly process: ChildProcess;
  readonly connection: MessageConnection;
  /** The latest of each file, by URI. */
  readonly diagnostics = new Map<string, PublishDiagnosticsParams["diagnostics"]>();
  private readonly waiting = new Map<string, (published: PublishDiagnosticsParams) => void>();
  private version = 0;

  /** Starts a server with these arguments to Node. */
  constructor(args: string[], env = process.env) {
    const child = spawn(process.execPath, args, { env, stdio: ["pipe", "pipe", "inherit"] });
    this.process = child;
    this.connection = createMessageConnection(child.stdout, child.stdin);
    this.connection.onNotification("textDocument/publishDiagnostics", (found: PublishDiagnosticsParams) => {
      this.diagnostics.set(found.uri, found.diagnostics);
      this.waiting.get(found.uri)?.(found);
    });
    this.connection.onRequest(() => null);
    this.connection.listen();
  }

  async initialize(folders: string[], capabilities: ClientCapabilities): Promise<InitializeResult> {
    const workspaceFolders = folders.map((folder) => ({ uri: uriOf(folder), name: folder }));
    const params = { processId: process.pid, rootUri: null, workspaceFolders, capabilities };
    const result = await this.connection.sendRequest<InitializeResult>("initialize", params);
    await this.connection.sendNotification("initialized", {});
    return result;
  }

  /** Resolves with the file's next diagnostics, as `change` does. */
  open(path: string, text: string): Promise<PublishDiagnosticsParams> {
    const textDocument = { uri: uriOf(path), languageId: "yaml", version: ++this.version, text };
    return this.notify(path, "textDocument/didOpen", { textDocument });
  }

  change(path: string, change: TextDocumentContentChangeEvent): Promise<PublishDiagnosticsParams> {
    const textDocument = { uri: uriOf(path), version: ++this.version };
    return this.notify(path, "textDocument/didChange", { textDocument, contentChanges: [change] });
  }

  /** Sends one of the `textDocument/` requests. */
  ask<Result>(method: string, path: string, params: object = {}): Promise<Result> {
    const textDocument = { uri: uriOf(path) };
    return this.connection.sendRequest<Result>(`textDocument/${method}`, { textDocument, ...params });
  }

  async stop(): Promise<void> {
    const exited = once(this.process, "exit");
    await this.connection.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
    await exited;
    this.connection.dispose();
  }

  private notify(path: string, method: string, params: object): Promise<PublishDiagnosticsParams> {
    return new Promise((resolve, reject) => {
      const { version } = this;
      // Those for an earlier text may still be on their way.
      this.waiting.set(uriOf(path), (found) => {
        if ((found.version ?? version) >= version) resolve(found);
      });
      this.connection.sendNotification(method, params).catch(reject);
    });
  }
}
