import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { FileOutline, GraphReply } from "./outline.ts";

/** Null for a file that is not ours. */
export const fileOutline = new RequestType<{ uri: string }, FileOutline | null, void>("agentGraph/outline");

/** Every file in the workspace that holds tests. Answers once the workspace is indexed. */
export const testOutlines = new RequestType<object, FileOutline[], void>("agentGraph/tests");

/** The workflow of that name or, as it may just have been renamed, the file's `index`th workflow. */
export const workflowGraph = new RequestType<{ uri: string; name: string; index: number }, GraphReply, void>(
  "agentGraph/graph",
);

/** From the server: these files were edited, created or deleted, or their problems changed. */
export const filesChanged = new NotificationType<{ uris: string[] }>("agentGraph/changed");

/** From the editor: the names (never the values) in its secret storage for a project. */
export const secretNames = new NotificationType<{ root: string; names: string[] }>("agentGraph/secretNames");
