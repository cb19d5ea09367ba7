import * as z from "zod";
import { expandable } from "../schema/roles.ts";
import { envelope, metadata } from "./envelope.ts";

export const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "A header's name cannot hold spaces or punctuation.");

/** Whether a header, parameter or variable of this name holds a credential. */
export function isCredentialName(name: string): boolean {
  return /auth(?!or(?!iz))|token|secret|passw|cookie|credential|signature|(?<!idempotency.)key$|^sig$/i.test(
    name,
  );
}

const spec = z.strictObject({
  type: z.enum(["http"]).describe("What it connects to."),
  url: expandable.describe("The address that steps' paths are added to."),
  headers: z
    .record(headerName, expandable)
    .optional()
    .describe("Sent with each request, such as `Authorization: Bearer ${TOKEN}`."),
  query: z.record(z.string(), expandable).optional().describe("Parameters sent with each request."),
});

export type ConnectionSpec = z.infer<typeof spec>;

export const connectionSchema = envelope("Connection", "An outside system's address and credentials.", {
  metadata,
  spec: spec.describe("The address and credentials."),
});
