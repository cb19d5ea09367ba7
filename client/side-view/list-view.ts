import * as vscode from "vscode";

const REDRAW_MS = 200;

interface Source<Row> {
  rows(): Promise<Row[]>;
  itemOf(row: Row): vscode.TreeItem;
}

/** A flat list in the side bar. It reads nothing while it is hidden, and is redrawn only when its rows differ. */
export class ListView<Row> implements vscode.Disposable {
  private readonly id: string;
  private readonly source: Source<Row>;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly view: vscode.TreeView<Row>;
  private rows: Row[] | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(id: string, source: Source<Row>) {
    this.id = id;
    this.source = source;
    this.view = vscode.window.createTreeView(id, {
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
    void vscode.commands.executeCommand("setContext", `${this.id}.read`, true);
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
