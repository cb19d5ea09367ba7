import * as vscode from "vscode";
import type { MessageConnection } from "vscode-jsonrpc";
import { askEditorModel, editorModelText } from "../../protocol/editor-models.ts";
import { askModel } from "./ask-model.ts";

/** Lets the runner at the other end of the connection use the editor's language models. */
export function lendModels(connection: MessageConnection): void {
  connection.onRequest(askEditorModel, async ({ streamId, ...request }, token) => {
    const cancellation = new vscode.CancellationTokenSource();
    // A runner that has died sends no cancellation, and its request would go on using the quota.
    const listeners = [token.onCancellationRequested, connection.onDispose].map((on) =>
      on(() => cancellation.cancel()),
    );
    const onText = (piece: string): Promise<void> =>
      connection.sendProgress(editorModelText, streamId, piece);
    try {
      return await askModel(request, onText, cancellation.token);
    } finally {
      vscode.Disposable.from(cancellation, ...listeners).dispose();
    }
  });
}
