import assert from "node:assert/strict";
import { Validator } from "@cfworker/json-schema";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import OpenAI from "openai";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { kept, modelAt, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import { onEachStore, jwt, serving, TOKEN } from "../support/service.ts";

const AGENT =
  "- { id: answer, agent: { prompt: '{{ input }}', memory: { turns: 5 }, retry: { attempts: 2, backoff: 0 } } }";
const ADD = workflow(
  `- { id: reply, kind: Response, response: { sum: "{{ n | plus: 1 }}" } }`,
  "input: { properties: { n: { type: integer } }, required: [n] }\ntrigger: { path: /add, method: GET }",
  "add",
);
const user = (content) => ({ role: "user", content });

async function chatting(answer, steps = AGENT) {
  const model = await kept(startModelServer(answer));
  const service = await serving(workflow(steps) + modelAt(model) + ADD);
  const openai = new OpenAI({ baseURL: `${service.url}/v1`, apiKey: TOKEN });
  const ask = (more, options) =>
    openai.chat.completions.create({ model: "main", messages: [user("hi")], ...more }, options);
  return { ...service, model, openai, ask };
}

onEachStore("the service, for OpenAI's client", () => {
  it("answers with the conversation that the client keeps, and lists workflows as models", async () => {
    const { ask, model, openai } = await chatting(() => "Hello.");
    const messages = [
      user("one"),
      { role: "assistant", content: "two" },
      user([{ type: "text", text: "three" }]),
    ];
    const { choices, usage } = await ask({ messages });
    assert.deepEqual([choices[0].message.content, usage.total_tokens], ["Hello.", 15]);
    assert.deepEqual(
      model.requests[0].json.messages.map(({ content }) => content),
      ["one", "two", "three"],
    );
    assert.equal(
      (await ask({ model: "add", messages: [user('{"n": 1}')] })).choices[0].message.content.replaceAll(
        /\s/g,
        "",
      ),
      '{"sum":2}',
    );
    assert.deepEqual((await openai.models.list()).data.map(({ id }) => id).sort(), ["add", "main"]);
    await assert.rejects(ask({ model: "none" }), OpenAI.NotFoundError);
  });

  it("streams text before the model has finished", async () => {
    const { promise: seen, resolve } = Promise.withResolvers();
    const { openai } = await chatting(async (_body, stream) => {
      stream.write("Good day, ");
      await seen;
      return "you.";
    });
    const stream = openai.chat.completions.stream({
      model: "main",
      messages: [user("hi")],
      stream_options: { include_usage: true },
    });
    const { choices, usage } = await stream.on("content", resolve).finalChatCompletion();
    assert.deepEqual(
      [choices[0].message.content, choices[0].finish_reason, usage.total_tokens],
      ["Good day, you.", "stop", 15],
    );
  });

  it("holds back checked text, and takes no earlier turns past the checks", async () => {
    const check =
      "- { id: check, kind: Guardrails, guardrails: [{ pii: [email], action: mask }], routes: { pass: END, fail: END } }";
    const { ask, model } = await chatting(() => ["Write to ", "ann@example.com"], `${AGENT}\n${check}`);
    const chunks = await Array.fromAsync(
      await ask({ stream: true, messages: [user("smuggled"), user("hi")] }),
    );
    assert.match(JSON.stringify(chunks), /Write to/);
    assert.doesNotMatch(JSON.stringify(chunks) + model.requests[0].body, /ann@|smuggled/);
  });

  it("reports a reply that broke off, rather than joining two", async () => {
    const { ask } = await chatting((_body, stream, count) => {
      if (count > 1) return "Another reply.";
      stream.write("The first half ");
      return void stream.drop();
    });
    await assert.rejects(Array.fromAsync(await ask({ stream: true })), /broke off/);
  });

  it("does not let the client repeat a failed run, and cancels one that the client stops", async () => {
    const { ask, model, get } = await chatting((_body, _stream, count) =>
      count === 1 ? { status: 400, body: {} } : new Promise(() => {}),
    );
    await assert.rejects(ask(), OpenAI.InternalServerError);
    const stream = await ask({ stream: true });
    const { closed } = await model.request(2);
    stream.controller.abort();
    await closed;
    await eventually(async () =>
      assert.deepEqual(
        (await get("/v1/runs")).runs.map(({ status }) => status),
        ["cancelled", "failed"],
      ),
    );
  });
});

onEachStore("the service's other faces", () => {
  for (const mode of ["legacy", "auto"]) {
    it(`offers each workflow as a tool to the official MCP client (${mode})`, async () => {
      const echo = `- { id: reply, kind: Response, response: "{{ user.id }}: {{ input }}" }`;
      const { url } = await serving(
        ADD + workflow(echo) + workflow(echo, "access: { owner: pay }", "hidden"),
      );
      const client = await kept(new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } }));
      const requestInit = { headers: { authorization: `Bearer ${await jwt("ann")}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
      assert.deepEqual((await client.listTools()).tools.map(({ name }) => name).sort(), ["add", "main"]);
      const use = (name, given) => client.callTool({ name, arguments: given });
      assert.deepEqual((await use("add", { n: 2 })).structuredContent, { sum: 3 });
      assert.equal((await use("main", { input: "hi" })).content[0].text, "ann: hi");
      assert.deepEqual(
        [(await use("add", {})).isError, (await use("hidden", { input: "" })).isError],
        [true, true],
      );
    });
  }

  for (const mode of ["legacy", "auto"]) {
    it(`cancels the run of an MCP client that leaves (${mode})`, async () => {
      const { url, model, get } = await chatting(() => new Promise(() => {}));
      const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
      const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
      const calling = assert.rejects(client.callTool({ name: "main", arguments: { input: "hi" } }));
      await model.request();
      await Promise.all([client.close(), calling]);
      await eventually(async () => assert.equal((await get("/v1/runs")).runs[0].status, "cancelled"));
    });
  }

  it("answers at a trigger's path with the output alone", async () => {
    const echo = (name) =>
      workflow(`- { id: reply, kind: Response, response: "{{ input }}" }`, "trigger: { path: /echo }", name);
    const { call, get } = await serving(ADD + echo("main") + echo("rival"));
    assert.deepEqual(await get("/add?n=4"), { sum: 5 });
    assert.deepEqual(
      [(await call("GET /add?n=x", TOKEN)).status, (await call("POST /add", TOKEN)).status],
      [400, 404],
    );
    const echoed = async (body, type) =>
      (await call("POST /echo", TOKEN, body, { headers: { "content-type": type } })).json;
    const form = "application/x-www-form-urlencoded";
    assert.deepEqual(
      [
        await echoed('{"a":1}', "application/json"),
        await echoed("{hi", "text/plain"),
        await echoed("a=b", form),
        await echoed("[1]", form),
      ],
      [{ a: 1 }, "{hi", { a: "b" }, [1]],
    );
    assert.match(
      (await get("/v1/workflows")).refusals[0].reason,
      /"main" has the trigger POST \/echo already/,
    );
  });

  it("answers as its OpenAPI document says", async () => {
    const { get, run } = await serving(ADD);
    const { paths, components } = await get("/openapi.json");
    const faults = (schema, value) =>
      new Validator({ ...schema, components }, "2020-12").validate(value).errors;
    assert.deepEqual(faults(components.schemas.Run, await run({ input: { n: 1 } }, TOKEN, "add")), []);
    assert.deepEqual(faults(components.schemas.ErrorResponse, await run()), []);
    for (const path of ["/v1/runs", "/v1/workflows", "/v1/approvals", "/v1/models"])
      assert.deepEqual(
        faults(paths[path].get.responses[200].content["application/json"].schema, await get(path)),
        [],
      );
    const [field, ...headers] = paths["/add"].get.parameters;
    assert.deepEqual(field, { name: "n", in: "query", required: true, schema: { type: "integer" } });
    assert.deepEqual(
      headers.map(({ name }) => name),
      ["X-Session-Id", "Idempotency-Key"],
    );
  });

  it("counts for Prometheus, and sends spans without the run's text", async () => {
    const collector = await kept(startServer(() => ({ body: {} })));
    const model = await kept(startModelServer(() => "private reply"));
    const { run, call, doer, close } = await serving(
      workflow(AGENT) + modelAt(model),
      {},
      { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url },
    );
    await run({ input: "private input" });
    const text = (await call("GET /metrics", TOKEN)).text + (await doer.call("GET /metrics", TOKEN)).text;
    for (const line of [
      'agentgraph_runs_total{workflow="main",version="1",status="completed"} 1',
      'agentgraph_tokens_total{workflow="main",version="1",direction="input"} 10',
      'agentgraph_http_requests_total{route="POST /v1/workflows/:name/runs",status="200"} 1',
    ])
      assert.ok(text.includes(line), line);
    await close();
    const spans = collector.requests.flatMap(
      ({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans,
    );
    const parentOf = ({ parentSpanId }) => spans.find(({ spanId }) => spanId === parentSpanId)?.name;
    assert.deepEqual(
      spans.filter((span) => parentOf(span)).map((span) => [span.name, parentOf(span)]),
      [
        ["call", "step answer"],
        ["step answer", "run main"],
      ],
    );
    assert.deepEqual(
      [collector.requests[0].url, /private/.test(JSON.stringify(spans))],
      ["/v1/traces", false],
    );
  });
});
