import assert from "node:assert/strict";
import timers from "undici/lib/util/timers.js";
import { send } from "../../runner/http/send.ts";
import { document, kept, modelAt, pathOf, project, workflow } from "../support/project.ts";
import { closedAddress, startServer } from "../support/servers.ts";

const HOSTILE = 'a/b?c=d&e#f "quoted" \\ \n {{ x }} 😀';

async function call(
  http,
  {
    input = { v: HOSTILE },
    answer = () => ({ body: { ok: true } }),
    more = "",
    allowSideEffects = true,
    connection = "",
  } = {},
) {
  const server = await kept(startServer(answer));
  const shop = document("Connection", "shop", `type: http\nurl: ${server.url}/api\n${connection}`);
  const result = await project(
    workflow(`- { id: a, kind: APICall, http: { connection: shop, ${http} }, ${more} }`) + shop,
    { TOKEN: "planted-token" },
  ).run(input, { allowSideEffects });
  return { ...result, requests: server.requests, request: server.requests[0] };
}

describe("the connection beneath a request", () => {
  it("outlasts five silent minutes, before the answer and within it", async () => {
    const server = await kept(startServer((request, response) => void (request.response = response)));
    // The library's own clock, which it lets tests move.
    const passTenMinutes = () => timers.tick(600_000);
    const signal = new AbortController().signal;
    const sending = send({ url: new URL(server.url), method: "GET", headers: {}, credentials: {}, signal });
    const { response } = await server.request();
    passTenMinutes();
    passTenMinutes();
    response.write("la");
    const reading = (await sending).text();
    passTenMinutes();
    passTenMinutes();
    response.end("te");
    assert.equal(await reading, "late");
  });

  it("gives a model's refusal whose body is empty, though it is said to be compressed", async () => {
    const refusal = { status: 401, headers: { "content-encoding": "gzip" }, body: "" };
    const server = await kept(startServer(() => refusal));
    const { error } = await project(workflow("- { id: ask, agent: {} }") + modelAt(server)).run("Hi");
    assert.equal(error.code, "resource_denied");
  });

  it("goes through the proxy in HTTP_PROXY, unless it is for this machine", async () => {
    const proxy = await kept(
      startServer(({ url, method }) => {
        const content = `proxied ${url}`;
        return { body: method === "GET" ? content : { choices: [{ message: { content } }] } };
      }),
    );
    const local = await kept(startServer(() => ({ body: "direct" })));
    const folder = project(
      workflow(`
        - { id: near, kind: APICall, http: { url: "${local.url}" } }
        - { id: far, kind: APICall, http: { url: "http://shop.invalid/orders" } }
        - { id: ask, agent: {} }
        - { id: all, kind: Response, response: ["{{ steps.near }}", "{{ steps.far }}", "{{ steps.ask }}"] }`) +
        modelAt({ url: "http://model.invalid" }),
    );
    const run = async (HTTP_PROXY) =>
      (await folder.start(["run", "main.agent.yaml", "--json"], { HTTP_PROXY }).done).json;
    const [good, bad] = await Promise.all([run(proxy.url), run("no address")]);
    assert.deepEqual(good.output, [
      "direct",
      "proxied http://shop.invalid/orders",
      "proxied http://model.invalid/chat/completions",
    ]);
    assert.equal(pathOf(bad), "near far!");
    assert.match(bad.error.message, /HTTP_PROXY must each be a whole URL/);
  });
});

describe("an HTTP request", () => {
  it("reads an answer whose charset nobody knows", async () => {
    const answer = () => ({ headers: { "content-type": "application/json; charset=utf8mb4" }, body: ["é"] });
    assert.deepEqual((await call("method: POST", { answer })).output, ["é"]);
  });

  it("sends the password of a URL that has no user, or a stray percent sign", async () => {
    const server = await kept(startServer(() => ({ body: "" })));
    const shop = document("Connection", "shop", "type: http\nurl: ${SHOP}");
    const SHOP = server.url.replace("//", "//:50%off@");
    await project(workflow("- { id: a, kind: APICall, http: { connection: shop } }") + shop, { SHOP }).run(
      "",
    );
    assert.equal(server.requests[0].headers.authorization, `Basic ${btoa(":50%off")}`);
  });

  it("keeps a value inside its path segment and its parameter", async () => {
    const { request, output } = await call(
      'url: "/orders/{{ v }}?a={{ v | url_encode }}", query: { b: "{{ v }}", c: [1, 2], d: null }',
      { connection: "query: { lang: en }" },
    );
    const url = new URL(request.url, "http://host");
    assert.deepEqual(url.pathname.split("/").map(decodeURIComponent), ["", "api", "orders", HOSTILE]);
    assert.deepEqual(
      [...url.searchParams],
      [
        ["a", HOSTILE],
        ["b", HOSTILE],
        ["c", "1"],
        ["c", "2"],
        ["lang", "en"],
      ],
    );
    assert.deepEqual(output, { ok: true });
  });

  for (const v of ["..", ".", ""]) {
    it(`refuses ${JSON.stringify(v)} as a path segment`, async () => {
      const { error, requests } = await call('url: "/users/{{ v }}/orders"', { input: { v } });
      assert.deepEqual([error.code, requests.length], ["invalid_input", 0]);
    });
  }

  it("lets no value choose the host", async () => {
    assert.equal(
      (await call('url: "{{ v }}"', { input: { v: "//other.invalid/x" } })).request.url,
      "/api/%2F%2Fother.invalid%2Fx",
    );
    for (const url of ["{{ v }}", "http://{{ v }}/x", "http://127.0.0.1{{ v }}"]) {
      await assert.rejects(
        project(workflow(`- { id: a, kind: APICall, http: { url: "${url}" } }`)).run({}),
        /cannot choose the host/,
      );
    }
  });

  for (const body of [
    '{ text: "say {{ v }}", n: "{{ n }}", list: "{{ list }}", same: "{{ v }}" }',
    `'{"text": "say {{ v }}", "n": {{ n }}, "list": {{ list | json }}, "same": {{ v }}}'`,
  ]) {
    it(`keeps the shape of the body ${body}`, async () => {
      const { request } = await call(`body: ${body}`, { input: { v: HOSTILE, n: 5, list: [1] } });
      assert.deepEqual(JSON.parse(request.body), { text: `say ${HOSTILE}`, n: 5, list: [1], same: HOSTILE });
      assert.deepEqual([request.method, request.headers["content-type"]], ["POST", "application/json"]);
    });
  }

  it("escapes for forms and XML too", async () => {
    const form = "headers: { Content-Type: application/x-www-form-urlencoded }";
    for (const body of ['{ a: "{{ v }}" }', '"a={{ v }}"']) {
      assert.deepEqual(
        [...new URLSearchParams((await call(`${form}, body: ${body}`)).request.body)],
        [["a", HOSTILE]],
      );
    }
    assert.equal(
      (await call('headers: { Content-Type: text/xml }, body: "<a>{{ v }}</a>"', { input: { v: "</a>&" } }))
        .request.body,
      "<a>&lt;/a&gt;&amp;</a>",
    );
  });

  it("refuses a line break in a header", async () => {
    const { error, requests } = await call('headers: { X-Note: "{{ v }}" }', {
      input: { v: "a\r\nX-Admin: 1" },
    });
    assert.deepEqual([error.code, requests.length], ["invalid_input", 0]);
  });

  it("keeps its credentials on a redirect within the origin, and drops them on one that leaves it", async () => {
    const other = await kept(startServer(() => ({ body: "there" })));
    const answer = ({ url }) => ({
      status: 302,
      body: "",
      headers: { location: url === "/api/a" ? "/api/b" : other.url },
    });
    const { output, requests } = await call("url: /a", {
      answer,
      connection: 'headers: { X-Api-Key: "${TOKEN}" }',
    });
    assert.equal(output, "there");
    assert.deepEqual(
      [...requests, ...other.requests].map(({ headers }) => headers["x-api-key"]),
      ["planted-token", "planted-token", undefined],
    );
  });

  it("reads text in its charset, nothing as null, and refuses broken JSON", async () => {
    const answering = (body, type) =>
      call("url: /", { answer: () => ({ body, headers: { "content-type": type } }) });
    assert.equal(
      (await answering(Buffer.from("café", "latin1"), "text/plain; charset=ISO-8859-1")).output,
      "café",
    );
    assert.equal((await answering("", "application/json")).output, null);
    assert.equal((await answering("{", "application/json")).error.code, "parse_error");
  });

  for (const [status, code] of [
    [401, "resource_denied"],
    [404, "resource_denied"],
    [422, "node_error"],
    [500, "resource_unavailable"],
  ]) {
    it(`fails with ${code} on ${status}`, async () => {
      const { error } = await call("url: /", { answer: () => ({ status, body: "Because" }) });
      assert.equal(error.code, code);
      assert.match(error.message, new RegExp(`answered ${status} .*: Because`));
    });
  }

  it("names the variable that is not set, and the connection's line", async () => {
    const { error, requests } = await call("url: /", {
      connection: 'headers: { Authorization: "Bearer ${NOPE}" }',
    });
    assert.match(error.message, /^NOPE is not set.*\.env/);
    assert.deepEqual([error.line, requests.length], [10, 0]);
  });
});

describe("a write", () => {
  const RETRY = "retry: { attempts: 3, backoff: 0 }";

  it("makes no call unless side effects are allowed, and no route gets past that", async () => {
    const result = await call("method: POST", { allowSideEffects: false, more: "routes: { error: END }" });
    assert.deepEqual(
      [result.status, result.error.code, result.requests.length],
      ["failed", "side_effects_not_approved", 0],
    );
  });

  it("is what `effect` says it is", async () => {
    assert.equal(
      (await call("method: POST", { allowSideEffects: false, more: "effect: read" })).status,
      "completed",
    );
    assert.equal(
      (await call("method: GET", { allowSideEffects: false, more: "effect: write" })).requests.length,
      0,
    );
  });

  for (const [title, answer] of [
    ["timed out", () => undefined],
    ["lost its connection", (_request, response) => void response.destroy()],
    ["met a gateway timeout", () => ({ status: 504, body: "" })],
  ]) {
    it(`is not retried after it ${title}, unless it is idempotent`, async () => {
      const once = await call(`method: POST, timeout: 0.5, ${RETRY}`, { answer });
      assert.equal(once.requests.length, 1);
      assert.match(once.error.message, /may have been made/);
      const again = await call(`method: POST, timeout: 0.5, ${RETRY}`, {
        answer: (...given) => (given[2] > 1 ? { body: "done" } : answer(...given)),
        more: "idempotent: true",
      });
      assert.equal(again.output, "done");
      assert.match(again.requests[0].headers["idempotency-key"], /^\w{32}$/);
      assert.equal(
        again.requests[1].headers["idempotency-key"],
        again.requests[0].headers["idempotency-key"],
      );
    });
  }

  it("is not repeated because its answer could not be parsed", async () => {
    const result = await call(`method: POST, ${RETRY}`, {
      answer: () => ({ body: "{", headers: { "content-type": "application/json" } }),
    });
    assert.deepEqual([pathOf(result), result.requests.length], ["a!", 1]);
  });

  it("is retried when it was never sent", async () => {
    const step = `- { id: a, kind: APICall, http: { url: "${await closedAddress()}", method: POST, ${RETRY} } }`;
    assert.match(
      (await project(workflow(step)).run("", { allowSideEffects: true })).error.message,
      /^After 3 attempts: .*refused/,
    );
  });
});
