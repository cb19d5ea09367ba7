import * as vscode from "vscode";
import type { Operation, Reading } from "../../protocol/operations-view.ts";
import { deployVersion, listPublished, rollBackVersion } from "../../protocol/version-requests.ts";
import { type PublishedWorkflow, rolloutText } from "../../protocol/versions.ts";
import { withoutLinks } from "../editor/escaping.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { reading } from "./readings.ts";

/** A project's versions and Deployments, which are read again only when a file has changed. */
export class Releases implements vscode.Disposable {
  private readonly runner: RunnerProcess;
  private readonly watcher = vscode.workspace.createFileSystemWatcher(
    "**/{*.yaml,*.yml,versions,versions/*.json}",
  );
  private readonly known = new Map<string, Promise<Reading<PublishedWorkflow[]>>>();

  constructor(runner: RunnerProcess) {
    this.runner = runner;
    for (const on of [this.watcher.onDidCreate, this.watcher.onDidChange, this.watcher.onDidDelete])
      on(() => this.forget());
  }

  of(root: string): Promise<Reading<PublishedWorkflow[]>> {
    const published = this.known.get(root) ?? reading(this.runner.request(listPublished, { root }));
    this.known.set(root, published);
    return published;
  }

  forget(): void {
    this.known.clear();
  }

  /** Edits the Deployment, as `agentgraph deploy` and `rollback` do. */
  async change(
    root: string,
    operation: Extract<Operation, { action: "deploy" | "rollBack" }>,
    isLocal: boolean,
  ): Promise<void> {
    const { name } = operation;
    const rollout = await (operation.action === "deploy"
      ? this.runner.request(deployVersion, {
          root,
          name,
          version: operation.version,
          canary: operation.canary,
        })
      : this.runner.request(rollBackVersion, { root, name }));
    this.forget();
    if (isLocal) return;
    const file = vscode.workspace.asRelativePath(rollout.file);
    void vscode.window.showInformationMessage(
      withoutLinks(
        `${file} now says: ${rolloutText(rollout)} The service follows once it has that file and versions/.`,
      ),
    );
  }

  dispose(): void {
    this.watcher.dispose();
  }
}
