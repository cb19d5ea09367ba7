import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { TestCase } from "../language/documents/tests.ts";
import type { FileOutline, GraphReply, Range } from "./outline.ts";

/** Null for a file that is not ours. */
export const fileOutline = new RequestType<{ uri: string }, FileOutline | null, void>("agentGraph/outline");

/** Every file in the workspace that holds tests. Answers once the workspace is indexed. */
export const testOutlines = new RequestType<object, FileOutline[], void>("agentGraph/tests");

/** The workflow of that name or, as it may just have been renamed, the file's `index`th workflow. */
export const workflowGraph = new RequestType<{ uri: string; name: string; index: number }, GraphReply, void>(
  "agentGraph/graph",
);

export interface CaseInsertion {
  uri: string;
  edits: { range: Range; text: string }[];
  /** Where the case is afterwards. */
  range: Range;
}

/** The edits that add a case to a workflow's tests. Null if the file has no such workflow. */
export const addCase = new RequestType<
  { uri: string; workflow: string; testCase: TestCase },
  CaseInsertion | null,
  void
>("agentGraph/addCase");

/** From the server: these files were edited, created or deleted, or their problems changed. */
export const filesChanged = new NotificationType<{ uris: string[] }>("agentGraph/changed");

/** From the editor: the names (never the values) in its secret storage for a project. */
export const secretNames = new NotificationType<{ root: string; names: string[] }>("agentGraph/secretNames");
