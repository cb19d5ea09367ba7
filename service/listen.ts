import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { UserError } from "../language/problems.ts";

/** How long the last answers have to leave, once the runs have stopped. */
const FAREWELL_MILLISECONDS = 2000;

/** Longer than load balancers keep an idle connection, or one would send a request just as it closes here. */
const KEEP_ALIVE_MILLISECONDS = 620_000;

export interface Address {
  host: string;
  port: number;
}

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export async function listen(
  fetch: Parameters<typeof getRequestListener>[0],
  { host, port }: Address,
): Promise<Listening> {
  const answer = getRequestListener(fetch);
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MILLISECONDS },
    (request, response) => void answer(request, response),
  );
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new UserError(
      `Cannot listen on port ${port} of ${host}: ${(error as Error).message.replace(/\.$/, "")}. Choose another --port or --host.`,
    );
  }
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const cutOff = setTimeout(() => server.closeAllConnections(), FAREWELL_MILLISECONDS);
      const idle = setInterval(() => server.closeIdleConnections(), 50);
      await once(server.close(), "close");
      clearTimeout(cutOff);
      clearInterval(idle);
    },
  };
}
