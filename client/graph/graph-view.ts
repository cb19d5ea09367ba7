import * as vscode from "vscode";
import type { SavedGraph, WorkflowRef } from "../../protocol/webview.ts";
import { GraphPanel, type GraphParts } from "./graph-panel.ts";

const VIEW_TYPE = "agentGraph.graph";

/** Opens the window's one graph, and brings it back after a reload. */
export class GraphView implements vscode.Disposable {
  private readonly parts: GraphParts;
  private readonly serializer: vscode.Disposable;
  private open: GraphPanel | undefined;

  constructor(parts: GraphParts) {
    this.parts = parts;
    this.serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (panel, saved: SavedGraph | undefined) => {
        if (saved) this.adopt(panel, saved.workflow);
        else panel.dispose();
      },
    });
  }

  get focusedWorkflow(): WorkflowRef | undefined {
    return this.open?.panel.active ? this.open.workflow : undefined;
  }

  show(workflow: WorkflowRef): void {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    if (!this.open) {
      const options = { retainContextWhenHidden: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Graph", beside, options), workflow);
      return;
    }
    const { panel } = this.open;
    const coversText = panel.viewColumn === vscode.window.activeTextEditor?.viewColumn;
    panel.reveal(coversText ? beside.viewColumn : undefined, true);
    this.open.turnTo(workflow);
  }

  private adopt(panel: vscode.WebviewPanel, workflow: WorkflowRef): void {
    this.open?.panel.dispose();
    this.open = new GraphPanel(panel, workflow, this.parts);
    panel.onDidDispose(() => (this.open = undefined));
  }

  dispose(): void {
    this.serializer.dispose();
  }
}
