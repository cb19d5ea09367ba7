import * as vscode from "vscode";
import { setContext } from "../editor/context-keys.ts";

const REDRAW_MS = 200;

interface Source<Row> {
  rows(): Promise<Row[]>;
  itemOf(row: Row): vscode.TreeItem;
}

/** A flat list in the side bar. It reads nothing while it is hidden, and is redrawn only when its rows differ. */
export class ListView<Row> implements vscode.Disposable {
  private readonly name: string;
  private readonly source: Source<Row>;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly view: vscode.TreeView<Row>;
  private rows: Row[] | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(name: string, source: Source<Row>) {
    this.name = name;
    this.source = source;
    this.view = vscode.window.createTreeView(`agentGraph.${name}`, {
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getChildren: async () => (this.rows ??= await this.read()),
        getTreeItem: (row) => source.itemOf(row),
      },
    });
    this.view.onDidChangeVisibility(() => this.refresh());
  }

  refresh(): void {
    if (!this.view.visible) return;
    this.timer ??= setTimeout(() => {
      // If the rows cannot be read just now, the last ones stay.
      void this.redraw().catch(() => undefined);
      this.timer = undefined;
    }, REDRAW_MS);
  }

  private async read(): Promise<Row[]> {
    const rows = await this.source.rows();
    // The welcome text waits for this, or it would flash before the first rows.
    setContext(`${this.name}.read`, true);
    return rows;
  }

  private async redraw(): Promise<void> {
    const rows = await this.read();
    if (JSON.stringify(rows) === JSON.stringify(this.rows)) return;
    this.rows = rows;
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.view.dispose();
  }
}
