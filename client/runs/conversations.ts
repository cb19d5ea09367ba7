import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { WorkflowRef } from "../../protocol/webview.ts";

const keyOf = ({ uri, name }: WorkflowRef): string => `${uri}#${name}`;

/** The session that this window's runs of each workflow share. */
export class Conversations {
  private readonly sessions = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  hasBegun(workflow: WorkflowRef): boolean {
    return this.sessions.has(keyOf(workflow));
  }

  /** Begins one if there is none. */
  sessionOf(workflow: WorkflowRef): string {
    const session = this.sessions.get(keyOf(workflow)) ?? randomUUID();
    this.sessions.set(keyOf(workflow), session);
    this.changed.fire();
    return session;
  }

  end(workflow: WorkflowRef): void {
    this.sessions.delete(keyOf(workflow));
    this.changed.fire();
  }
}
