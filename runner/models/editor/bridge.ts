import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import { CancellationTokenSource, type MessageConnection } from "vscode-jsonrpc";
import {
  askEditorModel,
  type EditorReply,
  type EditorRefusal,
  type EditorRequest,
  editorModelText,
} from "../../../protocol/editor-models.ts";
import type { Channel } from "../chat.ts";

export type AskEditor = (request: EditorRequest, channel: Channel) => Promise<EditorReply | EditorRefusal>;

/** Asks the extension host at the other end of the connection. */
export function editorModelsOver(connection: MessageConnection): AskEditor {
  return async (request, channel) => {
    channel.signal.throwIfAborted();
    const streamId = randomUUID();
    const cancellation = new CancellationTokenSource();
    const { token } = cancellation;
    // The step does not wait for a model that takes no notice of being cancelled.
    const stopped = Promise.withResolvers<never>();
    const stop = (reason: unknown): void => {
      cancellation.cancel();
      stopped.reject(reason);
    };
    const aborting = addAbortListener(channel.signal, () => stop(channel.signal.reason));
    const streaming = connection.onProgress(editorModelText, streamId, (piece) => {
      try {
        channel.onText(piece);
      } catch (error) {
        stop(error);
      }
    });
    try {
      const asking = connection.sendRequest(askEditorModel, { ...request, streamId }, token);
      return await Promise.race([asking, stopped.promise]);
    } finally {
      aborting[Symbol.dispose]();
      streaming.dispose();
    }
  };
}
