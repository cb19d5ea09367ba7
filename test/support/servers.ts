import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/**
 * An HTTP server on loopback. `handle(request, response)` may return `{status, headers, body}`, or write the
 * response itself and return nothing. Each request is kept, with a `closed` promise for its connection.
 */
export async function startServer(handle) {
  const requests = [];
  const waiting = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming), closed: once(response, "close") };
    requests.push(request);
    for (const wake of waiting.splice(0)) wake();
    const answer = await handle(request, response, requests.length);
    if (!answer) return;
    const isText = typeof answer.body === "string" || Buffer.isBuffer(answer.body);
    response.writeHead(answer.status ?? 200, {
      "content-type": isText ? "text/plain" : "application/json",
      ...answer.headers,
    });
    response.end(isText ? answer.body : JSON.stringify(answer.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** The nth request, from 1, once it has come. */
    async request(number = 1) {
      while (requests.length < number) await new Promise((resolve) => waiting.push(resolve));
      return requests[number - 1];
    },
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** The address of a server that has just stopped, so that connections to it are refused. */
export async function closedAddress() {
  const server = await startServer(() => ({}));
  await server.close();
  return server.url;
}
