/// <reference types="vscode-webview" />
import type { FromCanvas } from "../protocol/canvas.ts";
import type { FromView, SavedGraph, ToView } from "../protocol/webview.ts";

const editor = acquireVsCodeApi<SavedGraph>();

export function send(message: FromView): void {
  editor.postMessage(message);
}

export function sendFromCanvas(message: FromCanvas): void {
  send({ type: "canvas", message });
}

/** Hears the host's messages of one type until the returned function is called. */
export function listen<Type extends ToView["type"]>(
  type: Type,
  hear: (message: Extract<ToView, { type: Type }>) => void,
): () => void {
  const listener = ({ data }: MessageEvent<Extract<ToView, { type: Type }> | undefined>): void => {
    if (data?.type === type) hear(data);
  };
  window.addEventListener("message", listener);
  return () => window.removeEventListener("message", listener);
}

export function savedGraph(): SavedGraph | undefined {
  return editor.getState();
}

export function saveGraph(graph: SavedGraph): void {
  editor.setState(graph);
}
