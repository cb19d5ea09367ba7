import { streamSSE } from "hono/streaming";
import { asRefusal } from "../refusal.ts";
import type { Exchange } from "./route.ts";

/** Proxies drop a connection that is silent for long. */
const HEARTBEAT_MILLISECONDS = 15_000;

export type Send = (data: object | string, event?: string) => void;

/** Answers with server-sent events. `send` never waits, so a slow reader cannot hold up a run. */
export function eventStream({ http, log }: Exchange, work: (send: Send) => Promise<void>): Response {
  return streamSSE(http, async (stream) => {
    let written: Promise<unknown> = Promise.resolve();
    const send: Send = (data, event) => {
      written = written.then(() =>
        stream.writeSSE({ event, data: typeof data === "string" ? data : JSON.stringify(data) }),
      );
    };
    const heartbeat = setInterval(() => void stream.write(":\n\n"), HEARTBEAT_MILLISECONDS);
    await work(send).catch((error: unknown) => send(asRefusal(error, log).body, "error"));
    clearInterval(heartbeat);
    await written;
  });
}
