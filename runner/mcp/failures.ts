import { ProtocolError, ProtocolErrorCode, SdkHttpError } from "@modelcontextprotocol/client";
import { Failure } from "../failure.ts";
import { quoting, statusFailure } from "../http/failures.ts";
import { ANSWER_LOST } from "./http.ts";
import type { Wire } from "./wire.ts";

/** What the SDK threw, in our words. Unless the server answered, it may have done the work. */
export function failureOf(error: unknown, who: string, wire: Wire): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof SdkHttpError) {
    const { status, data } = error;
    const advice = status === 405 ? 'Check its "url". An older server needs "transport: sse".' : undefined;
    const said = typeof data.text === "string" ? data.text : "";
    return statusFailure({ who, status, said, headers: undefined, advice });
  }
  if (error instanceof ProtocolError && error.code !== ANSWER_LOST) {
    const code = error.code === ProtocolErrorCode.InvalidParams ? "invalid_input" : "node_error";
    return new Failure(code, `${who} refused the request${quoting(error.message)}`);
  }
  if (wire.failure) return Failure.from({ ...wire.failure.detail, outcome_unknown: true });
  const message = `${who} gave no answer that can be read${quoting((error as Error).message)}`;
  return new Failure("resource_unavailable", message, { cause: "server_error", outcome_unknown: true });
}
