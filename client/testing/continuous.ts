import * as vscode from "vscode";

/** Saving all files at once is one change. */
const SETTLE_MILLISECONDS = 200;

/**
 * Runs again after each save in the workspace, since any file may be a prompt, until `token` is cancelled.
 * A run that a save has overtaken is cancelled.
 */
export function runOnSave(
  token: vscode.CancellationToken,
  run: (overtaken: vscode.CancellationToken) => Promise<void>,
): void {
  let current: vscode.CancellationTokenSource | undefined;
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    clearTimeout(timer);
    current?.cancel();
  };
  const saves = vscode.workspace.onDidSaveTextDocument(({ uri }) => {
    if (!vscode.workspace.getWorkspaceFolder(uri)) return;
    stop();
    timer = setTimeout(() => {
      current = new vscode.CancellationTokenSource();
      void run(current.token);
    }, SETTLE_MILLISECONDS);
  });
  token.onCancellationRequested(() => {
    saves.dispose();
    stop();
  });
}
