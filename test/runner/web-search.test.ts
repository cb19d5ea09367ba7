/** Against fakes of each provider's wire format: no real search service is called. */
import assert from "node:assert/strict";
import { searchEngineOf } from "../../runner/web-search/engine.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const KEY = "planted-credential";
const pages = (field) =>
  [1, 2, 3].map((n) => ({ title: `T${n}`, url: `https://${n}.example/`, [field]: `S${n}`, score: n }));

async function app(provider, answer, more = "", key = KEY) {
  const server = await kept(startServer(answer));
  const step = `- { id: it, kind: WebSearch, search: { connection: web, query: "{{ input }}", max_results: 2, ${more} } }`;
  const spec = `type: search\nprovider: ${provider}\nurl: ${server.url}\n${provider === "searxng" ? "" : "api_key: ${WEB:-}"}`;
  return { server, ...project(workflow(step) + document("Connection", "web", spec), { WEB: key }) };
}

describe("WebSearch", () => {
  for (const [provider, body, line, sent, headers] of [
    [
      "searxng",
      { results: pages("content") },
      "GET /search?q=a%26b+%C3%A9&format=json&time_range=month",
      "",
      {},
    ],
    [
      "tavily",
      { results: pages("content") },
      "POST /search",
      '{"query":"a&b é","max_results":2,"time_range":"month"}',
      { authorization: `Bearer ${KEY}`, "content-type": "application/json" },
    ],
    [
      "brave",
      { query: {}, web: { results: pages("description") } },
      "GET /res/v1/web/search?q=a%26b+%C3%A9&count=2&text_decorations=false&freshness=pm",
      "",
      { "x-subscription-token": KEY, accept: "application/json" },
    ],
  ]) {
    it(`asks ${provider} in its own way, and gives the one shape`, async () => {
      const { server, run } = await app(provider, () => ({ body }), "within: month");
      assert.deepEqual((await run("a&b é")).output, [
        { title: "T1", url: "https://1.example/", snippet: "S1" },
        { title: "T2", url: "https://2.example/", snippet: "S2" },
      ]);
      const [request] = server.requests;
      assert.deepEqual([`${request.method} ${request.url}`, request.body], [line, sent]);
      for (const [name, value] of Object.entries(headers)) assert.equal(request.headers[name], value);
    });
  }

  it("has the provider's own address by default, and takes one with its path", () => {
    const addressOf = (spec) =>
      searchEngineOf("web", { api_key: "k", ...spec }, { expand: (text) => text }).url.href;
    assert.equal(addressOf({ provider: "tavily" }), "https://api.tavily.com/search");
    assert.equal(addressOf({ provider: "brave" }), "https://api.search.brave.com/res/v1/web/search");
    assert.equal(
      addressOf({ provider: "searxng", url: "https://a.example/x/search/" }),
      "https://a.example/x/search",
    );
  });

  it("tells no results from engines that failed, and from another kind of server", async () => {
    const outcome = async (provider, body) => {
      const { output, error } = await (await app(provider, () => ({ body }))).run("x");
      return error?.code ?? output;
    };
    assert.deepEqual(await outcome("brave", { query: { original: "x" } }), []);
    assert.deepEqual(await outcome("searxng", { results: [], unresponsive_engines: [] }), []);
    assert.equal(
      await outcome("searxng", { results: [], unresponsive_engines: [["a", "timeout"]] }),
      "resource_unavailable",
    );
    assert.equal(await outcome("tavily", "<html>"), "parse_error");
  });

  it("retries a rate limit", async () => {
    const answer = (_request, _response, number) =>
      number === 1 ? { status: 429, body: "" } : { body: { results: pages("content") } };
    assert.equal((await (await app("tavily", answer, "retry: { backoff: 0 }")).run("x")).output.length, 2);
  });

  it("masks the key, and keeps it from where a redirect leads", async () => {
    const other = await kept(startServer(() => ({ status: 401, body: `Not ${KEY}` })));
    const { run, events } = await app("brave", () => ({
      status: 307,
      headers: { location: other.url },
      body: "",
    }));
    const result = await run("x");
    assert.equal(result.error.code, "resource_denied");
    assert.equal(other.requests[0].headers["x-subscription-token"], undefined);
    assert.ok(!JSON.stringify([result, events]).includes(KEY));
  });

  it("sends nothing without a key or a query", async () => {
    const { server, run } = await app("tavily", () => ({}), "", "");
    assert.match((await run("x")).error.message, /"api_key" of "web" is empty/);
    assert.match((await run(" ")).error.message, /"query" is empty/);
    assert.deepEqual(server.requests, []);
  });

  it("tests a connection, and explains SearXNG's refusal of JSON", async () => {
    const answer = (_request, _response, number) =>
      number === 1 ? { status: 403, body: "" } : { body: { results: [] } };
    const { cli } = await app("searxng", answer);
    const refused = await cli("connection", "web");
    const reached = await cli("connection", "web");
    assert.deepEqual([refused.code, reached.code], [1, 0]);
    assert.match(refused.stdout, /search\.formats/);
  });
});
