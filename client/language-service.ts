import * as vscode from "vscode";
import { LanguageClient, type RequestType, TransportKind } from "vscode-languageclient/node";
import {
  fileOutline,
  filesChanged,
  secretNames,
  testOutlines,
  workflowGraph,
} from "../protocol/language-server.ts";
import type { FileOutline, GraphReply } from "../protocol/outline.ts";
import type { WorkflowRef } from "../protocol/webview.ts";
import { AGENT_DOCUMENTS } from "./agent-files.ts";

/** The language server, which starts with the first question put to it. */
export class LanguageService implements vscode.Disposable {
  private readonly client: LanguageClient;
  private readonly changed = new vscode.EventEmitter<string[]>();
  private readonly projectSeen = new vscode.EventEmitter<string>();
  /** With the URIs of the files whose text or problems changed. */
  readonly onDidChange = this.changed.event;
  /** With the project's folder, whenever one of its files is outlined. */
  readonly onDidSeeProject = this.projectSeen.event;

  constructor(context: vscode.ExtensionContext) {
    this.client = new LanguageClient(
      "agentGraph",
      "Agent Graph Language Server",
      { module: context.asAbsolutePath("dist/server.js"), transport: TransportKind.ipc },
      // JSON is never ours, but may be there to import.
      { documentSelector: [...AGENT_DOCUMENTS, { language: "json", scheme: "file" }] },
    );
    this.client.onNotification(filesChanged, ({ uris }) => this.changed.fire(uris));
  }

  start(): void {
    // The client itself tells the user when its server cannot start.
    this.client.start().catch(() => undefined);
  }

  async outline(uri: vscode.Uri): Promise<FileOutline | undefined> {
    const outline = await this.client.sendRequest(fileOutline, { uri: uri.toString() });
    if (outline) this.projectSeen.fire(outline.root);
    return outline ?? undefined;
  }

  testOutlines(): Promise<FileOutline[]> {
    return this.client.sendRequest(testOutlines, {});
  }

  graph(workflow: WorkflowRef): Promise<GraphReply> {
    return this.client.sendRequest(workflowGraph, workflow);
  }

  request<Params, Result>(type: RequestType<Params, Result, void>, params: Params): Promise<Result> {
    return this.client.sendRequest(type.method, params);
  }

  tellSecretNames(root: string, names: string[]): Promise<void> {
    return this.client.sendNotification(secretNames, { root, names });
  }

  dispose(): Promise<void> {
    return this.client.dispose();
  }
}
