import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Queries } from "../../runner/store/database.ts";
import { connectionOptions } from "../../runner/store/postgresql.ts";

const CHANNEL = "agentgraph";
/** PostgreSQL takes fewer than 8,000. */
const MOST_BYTES = 7900;
const RECONNECT_MILLISECONDS = 500;

/**
 * Tells every process of a service, this one too, by PostgreSQL's NOTIFY. A sender's messages keep their order, but
 * any may be lost, so they only hasten what the store would show anyway.
 */
export class Bus<Message> {
  private readonly url: string;
  private readonly database: Queries;
  private readonly receive: (message: Message) => void;
  private readonly closing = new AbortController();
  private unsent: string[] = [];
  private sending: Promise<void> | undefined;
  private listening: Promise<void> | undefined;

  constructor(url: string, database: Queries, receive: (message: Message) => void) {
    this.url = url;
    this.database = database;
    this.receive = receive;
  }

  /** Settles after its first try to listen. */
  open(): Promise<void> {
    return new Promise((tried) => (this.listening = this.listen(tried)));
  }

  /** Those that come while one is on its way travel together. */
  send(message: Message): void {
    this.unsent.push(JSON.stringify(message));
    this.sending ??= this.sendAll();
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.sending, this.listening]);
  }

  private async sendAll(): Promise<void> {
    while (this.unsent.length > 0) {
      let bytes = 0;
      const tooMany = this.unsent.findIndex((one) => (bytes += Buffer.byteLength(one) + 1) > MOST_BYTES);
      const some = this.unsent.splice(0, tooMany === -1 ? Infinity : Math.max(tooMany, 1));
      await this.database.query("SELECT pg_notify(?, ?)", CHANNEL, `[${some.join()}]`).catch(() => undefined);
    }
    this.sending = undefined;
  }

  private hear(payload: string): void {
    try {
      for (const message of JSON.parse(payload) as Message[]) this.receive(message);
    } catch {
      // Any account of the database may notify on the channel, and so may another release.
    }
  }

  private async listen(tried: () => void): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      let client: pg.Client | undefined;
      try {
        // This reads the certificates that the address names, which may be being replaced.
        client = new pg.Client(connectionOptions(this.url));
        client.on("error", () => undefined);
        client.on("notification", ({ payload = "" }) => this.hear(payload));
        await client.connect();
        await client.query(`LISTEN ${CHANNEL}`);
        tried();
        await once(client, "end", { signal });
      } catch {
        // The store's own queries report a database that is away.
        tried();
      }
      await client?.end();
      await sleep(RECONNECT_MILLISECONDS, undefined, { signal }).catch(() => undefined);
    }
  }
}
