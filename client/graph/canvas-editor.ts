import * as vscode from "vscode";
import {
  type CanvasChange,
  canvasCopy,
  canvasEdit,
  canvasFile,
  canvasInspect,
  canvasPalette,
  type FromCanvas,
} from "../../protocol/canvas.ts";
import type { WorkflowRef } from "../../protocol/webview.ts";
import { toRange } from "../editor/ranges.ts";
import { columnFor } from "../editor/reveal.ts";
import type { WebviewPage } from "../editor/webview-page.ts";
import type { LanguageService } from "../language-service.ts";

/** Turns what is done on the canvas into edits of the text, one after another. */
export class CanvasEditor {
  private readonly language: LanguageService;
  private readonly page: WebviewPage;
  private readonly panel: vscode.WebviewPanel;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(language: LanguageService, page: WebviewPage, panel: vscode.WebviewPanel) {
    this.language = language;
    this.page = page;
    this.panel = panel;
  }

  async sendPalette(): Promise<void> {
    this.page.send({ type: "palette", items: await this.language.request(canvasPalette, {}) });
  }

  hear(message: FromCanvas, workflow: WorkflowRef): Promise<unknown> {
    const done = this.turn.then(() => this.handle(message, workflow));
    this.turn = done.catch(() => undefined);
    return done;
  }

  private async handle(message: FromCanvas, workflow: WorkflowRef): Promise<unknown> {
    const uri = vscode.Uri.parse(workflow.uri);
    switch (message.type) {
      case "change": {
        let added: string[] | undefined;
        try {
          added = await this.apply(message.change, workflow);
        } finally {
          this.page.send({ type: "changed", added: added ?? [], isRefused: !added });
        }
        return undefined;
      }
      case "inspect": {
        const { subject } = message;
        const inspection = await this.language.request(canvasInspect, { ...workflow, subject });
        return this.page.send({ type: "inspection", subject, inspection: inspection ?? undefined });
      }
      case "copy": {
        const text = await this.language.request(canvasCopy, { ...workflow, steps: message.steps });
        return text === null ? undefined : vscode.env.clipboard.writeText(text);
      }
      case "editFile": {
        const found = await this.language.request(canvasFile, { ...workflow, path: message.path });
        if (found === null) return undefined;
        const [file, edit] = [vscode.Uri.parse(found), new vscode.WorkspaceEdit()];
        edit.createFile(file, { ignoreIfExists: true });
        await vscode.workspace.applyEdit(edit);
        return vscode.window.showTextDocument(file, { viewColumn: columnFor(file), preview: false });
      }
      case "undo":
      case "redo":
        // The editor undoes only in the text that has the focus.
        await vscode.window.showTextDocument(uri, { viewColumn: columnFor(uri) });
        await vscode.commands.executeCommand(message.type);
        return this.panel.reveal();
      case "save":
        return (await vscode.workspace.openTextDocument(uri)).save();
      case "exportSvg": {
        const defaultUri = vscode.Uri.joinPath(uri, "..", `${workflow.name}.svg`);
        const target = await vscode.window.showSaveDialog({ defaultUri, filters: { SVG: ["svg"] } });
        return target && vscode.workspace.fs.writeFile(target, Buffer.from(message.svg));
      }
    }
  }

  private async apply(change: CanvasChange, workflow: WorkflowRef): Promise<string[]> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(workflow.uri));
    const { version } = document;
    const reply = await this.language.request(canvasEdit, { ...workflow, text: document.getText(), change });
    if (!reply)
      throw new Error('The file has no workflow with a "spec" to change. Fix it in the text first.');
    const edit = new vscode.WorkspaceEdit();
    for (const [uri, edits] of Object.entries(reply.changes)) {
      for (const { range, newText } of edits) edit.replace(vscode.Uri.parse(uri), toRange(range), newText);
    }
    if (document.version !== version || !(await vscode.workspace.applyEdit(edit)))
      throw new Error("The file could not be changed: it is read-only, or was edited at the same moment.");
    return reply.added;
  }
}
