import { RequestType } from "vscode-jsonrpc";
import type { Json } from "./events.ts";
import type { SourceParams } from "./runner.ts";

/** A server's tool, or an agent's skill. Only a tool has `parameters`, a JSON Schema. */
export type Ability = { name: string; description: string; parameters?: Json };

/** It is masked. `message` says who answered, or else the cause. */
export type ConnectionReport = { connected: boolean; message: string; abilities: Ability[] };

/** Cancelling the request ends the attempt, and whatever it started. */
export const testConnection = new RequestType<SourceParams & { connection: string }, ConnectionReport, void>(
  "connection/test",
);
