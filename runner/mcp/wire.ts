import type { Transport } from "@modelcontextprotocol/client";
import type { Failure } from "../failure.ts";

/** A transport, with what the SDK leaves to its user: why it broke, and ending it in good order. */
export interface Wire {
  readonly transport: Transport;
  /** Why nothing more can be sent over it, once that is so. */
  readonly failure: Failure | undefined;
  close(): Promise<void>;
}
