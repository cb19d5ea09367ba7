/** The runner's process asks the extension host, which alone can reach the editor's language models. */
import { ProgressType, RequestType } from "vscode-jsonrpc";
import type { JsonObject } from "../language/json.ts";

export type EditorMessage =
  | { role: "user"; content: string }
  | {
      role: "assistant";
      content: string;
      calls: { id: string; name: string; input: JsonObject; result: string }[];
    };

export interface EditorRequest {
  /** An id, a family or a name, with `vendor/` before it if several vendors have it. */
  model: string;
  messages: EditorMessage[];
  tools: { name: string; description: string; parameters: JsonObject }[];
  options: { temperature?: number; top_p?: number; max_tokens?: number };
}

/** The text has been streamed before it. */
export interface EditorReply {
  calls: { id: string; name: string; arguments: string }[];
  /** By the model's own tokenizer. Absent when it would not count. */
  tokens?: { input: number; output: number };
}

export type EditorRefusal =
  { reason: "no-model"; offered: string[] } | { reason: "no-consent" | "quota" | "other"; said: string };

export const askEditorModel = new RequestType<
  EditorRequest & { streamId: string },
  EditorReply | EditorRefusal,
  void
>("editorModels/ask");

/** A piece of the reply, under the request's `streamId`. */
export const editorModelText = new ProgressType<string>();
