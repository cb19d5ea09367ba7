import type { OAuthClient } from "../secrets/connections.ts";
import { connectionFailure, statusFailure } from "./failures.ts";
import { sendAs } from "./oauth.ts";
import { type Outgoing, readText } from "./send.ts";

export type HttpAnswer = { status: number; type: string; body: string };

interface Options {
  oauth?: OAuthClient;
  /** For the statuses that mean something of their own on this server. */
  advice?: Record<number, string>;
}

/** The whole answer as text. Anything but success is a `Failure`. */
export async function answerTo(request: Outgoing, { oauth, advice }: Options): Promise<HttpAnswer> {
  try {
    const response = await sendAs(oauth, request);
    const { ok, status, headers } = response;
    const body = await readText(response);
    if (ok) return { status, type: headers.get("content-type") ?? "", body };
    throw statusFailure({ who: request.url.origin, status, said: body, headers, advice: advice?.[status] });
  } catch (error) {
    throw connectionFailure(error, request.url);
  }
}
