import { basename } from "node:path";
import * as vscode from "vscode";
import type { Json } from "../../protocol/events.ts";
import type { ChatTurn, ComposerMessage } from "../../protocol/playground.ts";
import type { RunResult } from "../../protocol/results.ts";
import type { StartParams } from "../../protocol/runner.ts";
import { sourceOf } from "../runs/source.ts";
import type { Workflow } from "../workflows/choose-workflow.ts";
import { Conversation, workflowId } from "./conversation.ts";
import { inputForm } from "./input-form.ts";

/** One workflow in the playground: its conversation, and what its next run will be given. */
export class Chat {
  readonly conversation: Conversation;
  workflow: Workflow;
  attachments: string[] = [];
  until: string | undefined;
  /** Starts its runs in the debugger. */
  debug: ((params: StartParams) => Promise<RunResult | undefined>) | undefined;
  refusal: string | undefined;
  offers = 0;
  /** Stands for a run that has been asked for, until its first event comes. */
  starting: { after: string | undefined } | undefined;
  private readonly memory: vscode.Memento;
  /** The steps that the switch was turned on for. A further one that writes turns it off again. */
  private allowedWrites: string[] = [];

  constructor(workflow: Workflow, memory: vscode.Memento) {
    this.workflow = workflow;
    this.memory = memory;
    this.conversation = new Conversation(workflow.ref, memory);
  }

  get allowsSideEffects(): boolean {
    const { writes } = this.workflow;
    return writes.length > 0 && writes.every((step) => this.allowedWrites.includes(step));
  }

  set allowsSideEffects(allow: boolean) {
    this.allowedWrites = allow ? this.workflow.writes : [];
  }

  private get inputKey(): string {
    return `input:${workflowId(this.workflow.ref)}`;
  }

  async attach(): Promise<void> {
    const files = await vscode.window.showOpenDialog({
      title: `Attach to ${this.workflow.name}`,
      defaultUri: vscode.Uri.joinPath(vscode.Uri.parse(this.workflow.ref.uri), ".."),
      canSelectMany: true,
      openLabel: "Attach",
    });
    this.attachments = [...new Set([...this.attachments, ...(files ?? []).map(({ fsPath }) => fsPath)])];
  }

  /** Takes the attachments along, and keeps the input to offer it again. */
  nextRun(input: Json): StartParams {
    const { workflow, attachments, until, conversation } = this;
    [this.attachments, this.refusal] = [[], undefined];
    void this.memory.update(this.inputKey, input);
    return {
      ...sourceOf(vscode.Uri.parse(workflow.ref.uri)),
      workflow: workflow.name,
      input,
      attachments,
      until,
      allowSideEffects: this.allowsSideEffects,
      session: conversation.session,
    };
  }

  refuse(reason: string): void {
    this.refusal = reason;
    // A message was cleared as it was sent. A form still has its values, and the focus.
    if (inputForm(this.workflow, undefined).isMessage) this.offers++;
  }

  composer(own: ChatTurn[]): ComposerMessage {
    const { ref, name, remembers, readsAttachments, writes } = this.workflow;
    const isStarting = this.starting !== undefined && this.starting.after === own.at(-1)?.runId;
    return {
      type: "composer",
      workflow: { id: workflowId(ref), name, remembers, readsAttachments, writes },
      ...inputForm(this.workflow, this.memory.get<Json>(this.inputKey)),
      attachments: this.attachments.map((path) => basename(path)),
      allowSideEffects: this.allowsSideEffects,
      until: this.until,
      isDebugging: this.debug !== undefined,
      isBusy: isStarting || own.some(({ status }) => status === "running"),
      refusal: this.refusal,
      offers: this.offers,
    };
  }
}
