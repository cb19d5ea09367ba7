import { untilAborted } from "../concurrency/abort.ts";
import { beforeSending } from "../failure.ts";
import type { McpServer } from "../secrets/connections.ts";
import type { Link } from "./link.ts";

export function serverLabel(connection: string): string {
  return `The MCP server "${connection}"`;
}

/** A run's use of one server. It connects when first asked, and again after the server has gone. */
export class McpSession {
  private readonly who: string;
  private readonly server: McpServer;
  private readonly closing = new AbortController();
  private current: Promise<Link> | undefined;

  constructor(connection: string, server: McpServer) {
    this.who = serverLabel(connection);
    this.server = server;
  }

  /** A caller that gives up leaves the server starting, for its own retry or another step. */
  link(signal: AbortSignal): Promise<Link> {
    const usable = this.current?.then((link) => (link.isBroken ? this.replace(link) : link)) ?? this.open();
    this.current = usable;
    usable.catch(() => {
      if (this.current === usable) this.current = undefined;
    });
    return untilAborted(usable, signal).catch((error: unknown) => {
      throw beforeSending(error);
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    const link = await this.current?.catch(() => undefined);
    await link?.close();
  }

  private async replace(broken: Link): Promise<Link> {
    await broken.close();
    return this.open();
  }

  private async open(): Promise<Link> {
    const { Link } = await import("./link.ts");
    this.closing.signal.throwIfAborted();
    return Link.open(this.who, this.server, this.closing.signal);
  }
}
