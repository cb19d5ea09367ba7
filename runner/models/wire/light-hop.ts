/** One request straight on the connection pool. `fetch` and its web streams cost more than the rest of a step. */
import { pipeline } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import type { Dispatcher } from "undici";
import { dispatcherFor } from "../../http/dispatcher.ts";
import type { Hop, Incoming } from "../../http/send.ts";

/** Made once, since an error takes a stack trace. */
const CLOSED = new Error("The request is over.");
/** An empty body, or one without its trailer, is no fault. */
const AS_BROWSERS_DO = { finishFlush: constants.Z_SYNC_FLUSH };
const USUAL_HEADERS = { accept: "*/*", "accept-encoding": "gzip", "user-agent": "agentgraph" };

class Receiver implements Dispatcher.DispatchHandler {
  readonly head = Promise.withResolvers<Incoming>();
  private readonly signal: AbortSignal;
  private readonly pieces: Uint8Array[] = [];
  private controller: Dispatcher.DispatchController | undefined;
  private ending: { error?: Error } | undefined;
  private wake: (() => void) | undefined;

  constructor(signal: AbortSignal) {
    this.signal = signal;
    signal.addEventListener("abort", this.abort);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    // It was stopped while it waited for a connection.
    if (this.ending?.error) controller.abort(this.ending.error);
  }

  onResponseStart(_controller: unknown, status: number, written: Record<string, unknown>): void {
    if (status < 200) return;
    const headers = new Headers(written as Record<string, string>);
    const isZipped = /gzip/i.test(headers.get("content-encoding") ?? "");
    // A failure reaches the reader, through the stream.
    const pieces = isZipped ? pipeline(this.read(), createGunzip(AS_BROWSERS_DO), () => {}) : this.read();
    const body = Object.assign(pieces, { cancel: () => this.end(CLOSED) });
    this.head.resolve({ ok: status < 300, status, headers, body });
  }

  onResponseData(_controller: unknown, piece: Buffer): void {
    this.pieces.push(piece);
    this.wake?.();
  }

  onResponseEnd(): void {
    this.end();
  }

  onResponseError(_controller: unknown, error: Error): void {
    this.controller = undefined;
    this.end(error);
  }

  private readonly abort = (): void => this.end(this.signal.reason as Error);

  private end(error?: Error): void {
    if (this.ending) return;
    this.ending = { error };
    this.signal.removeEventListener("abort", this.abort);
    this.wake?.();
    if (!error) return;
    this.head.reject(error);
    this.controller?.abort(error);
  }

  private async *read(): AsyncGenerator<Uint8Array> {
    while (this.pieces.length > 0 || !this.ending) {
      if (this.pieces.length > 0) yield* this.pieces.splice(0);
      else await new Promise<void>((resolve) => (this.wake = resolve));
    }
    if (this.ending.error) throw this.ending.error;
  }
}

export const lightHop: Hop<Incoming> = async (url, { method = "GET", headers, body, signal }) => {
  signal.throwIfAborted();
  const dispatcher = dispatcherFor(url);
  const receiver = new Receiver(signal);
  const request = {
    origin: url.origin,
    path: url.pathname + url.search,
    method,
    headers: { ...USUAL_HEADERS, ...Object.fromEntries(headers) },
    body: body as string | undefined,
  };
  dispatcher.dispatch(request, receiver);
  return await receiver.head.promise;
};
