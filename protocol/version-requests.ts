/** What the extension host asks of the runner about versions. */
import { RequestType } from "vscode-jsonrpc";
import type { SourceParams } from "./runner.ts";
import type { Publication, PublishedWorkflow, Rollout } from "./versions.ts";

export const publishWorkflow = new RequestType<
  SourceParams & { workflow: string },
  Publication & { root: string },
  void
>("version/publish");

export const deployVersion = new RequestType<
  { root: string; name: string; version: number; canary?: number },
  Rollout,
  void
>("version/deploy");

export const rollBackVersion = new RequestType<{ root: string; name: string }, Rollout, void>(
  "version/rollBack",
);

export const listPublished = new RequestType<{ root: string }, PublishedWorkflow[], void>("version/list");
