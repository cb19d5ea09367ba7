import { type Excerpt, readable } from "../documents/html.ts";
import { Failure } from "../failure.ts";
import { connectionFailure, statusFailure } from "./failures.ts";
import { guardedHop, type Reach } from "./guarded.ts";
import { readText, send } from "./send.ts";

const MOST_BYTES = 4 * 1024 * 1024;
const MOST_CHARACTERS = 50_000;
const TEXT_TYPES = /^(?:text\/|$)|[/+](?:json|xml|yaml|javascript)$/;

async function readStart(response: Response): Promise<Excerpt> {
  let size = 0;
  const start = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, controller) {
      controller.enqueue(piece);
      size += piece.length;
      if (size > MOST_BYTES) controller.terminate();
    },
  });
  const text = await readText(new Response(response.body?.pipeThrough(start), { headers: response.headers }));
  return { text, isCut: size > MOST_BYTES };
}

async function textOf(response: Response, url: URL): Promise<Excerpt> {
  const { status, headers, ok } = response;
  const type = (headers.get("content-type") ?? "").replace(/;.*/s, "").trim().toLowerCase();
  if (ok && !TEXT_TYPES.test(type)) {
    await response.body?.cancel();
    throw new Failure("node_error", `${url.origin} sent ${type}, which is not text.`);
  }
  const start = await readStart(response);
  const page = type.includes("html") ? readable(start) : start;
  if (!ok) throw statusFailure({ who: url.origin, status, said: page.text, headers, advice: "" });
  return page;
}

/** A page as text for a model to read. No credential goes with the request. */
export async function fetchPage(url: URL, reach: Reach, signal: AbortSignal): Promise<string> {
  try {
    const headers = { accept: "text/markdown, text/html;q=0.9, */*;q=0.8" };
    const response = await send({ url, method: "GET", headers, credentials: {}, signal }, guardedHop(reach));
    const { text, isCut } = await textOf(response, url);
    if (!isCut && text.length <= MOST_CHARACTERS) return text;
    return `${text.slice(0, MOST_CHARACTERS).toWellFormed()}\n\n[The rest of the page is left out.]`;
  } catch (error) {
    throw connectionFailure(error, url, "Check the URL.");
  }
}
