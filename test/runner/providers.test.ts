import assert from "node:assert/strict";
import { LLMock } from "@copilotkit/aimock";
import { costOf, requirePrice } from "../../runner/models/cost.ts";
import {
  answered,
  chatWith,
  endpointFor,
  events,
  failureOf,
  refusal,
  user,
  WEATHER,
} from "../support/chat.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { closedAddress, startServer } from "../support/servers.ts";

/** `begun` is the start of a reply in the provider's format, and `broken` an error in the middle of one. */
const FORMATS = {
  openai: {
    path: "/v1",
    keyHeader: "authorization",
    begun: [
      { choices: [{ delta: { content: "Once", tool_calls: [{ id: "a", function: { name: "weather" } }] } }] },
    ],
    broken: { error: { message: "Overloaded" } },
  },
  anthropic: {
    path: "",
    keyHeader: "x-api-key",
    begun: [
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "Once" } },
      {
        type: "content_block_start",
        index: 1,
        content_block: { type: "tool_use", id: "a", name: "weather" },
      },
    ],
    broken: { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
  },
  gemini: {
    path: "",
    keyHeader: "x-goog-api-key",
    begun: [
      { candidates: [{ content: { parts: [{ text: "Once" }, { functionCall: { name: "weather" } }] } }] },
    ],
    broken: { error: { code: 503, message: "Overloaded" } },
  },
};

describe("the three wire formats", () => {
  const aimock = new LLMock({ port: 0, chunkSize: 4 });
  const specOf = (provider, url = aimock.url) => ({ provider, api_base: url + FORMATS[provider].path });
  before(async () => {
    aimock.on(
      { predicate: ({ messages }) => messages.at(-1).role === "tool" },
      { content: "Sunny in both." },
    );
    const toolCalls = ["Oslo", "Rome"].map((city) => ({ name: "weather", arguments: { city } }));
    aimock.onMessage("weather", { toolCalls });
    aimock.onMessage("think", { reasoning: "Let me see.", content: "Forty-two." });
    aimock.onMessage("count", { content: '{"n": 3}' });
    aimock.onMessage("hi", { content: "Hello there!" });
    await aimock.start();
  });
  after(() => aimock.stop());

  for (const [provider, { keyHeader, begun, broken }] of Object.entries(FORMATS)) {
    const serving = async (handle) => {
      const server = await kept(startServer(handle));
      return { server, spec: { ...specOf(provider, server.url), api_key: "planted" } };
    };
    const hanging = (_request, response) => {
      const { headers, body } = events(...begun);
      response.writeHead(200, headers).write(body);
    };

    describe(provider, () => {
      it("streams a reply, without its reasoning", async () => {
        const { text, pieces } = await chatWith(specOf(provider), {
          messages: [user("think")],
          sampling: { reasoning: "low" },
        });
        assert.deepEqual([text, pieces], ["Forty-two.", ["Fort", "y-tw", "o."]]);
      });

      for (const next of Object.keys(FORMATS)) {
        it(`calls two tools, and ${next} carries on from their results`, async () => {
          const question = [{ role: "system", content: "Be brief." }, user("weather?")];
          const reply = await chatWith(specOf(provider), { messages: question, tools: [WEATHER] });
          assert.deepEqual(
            reply.calls.map((call) => JSON.parse(call.arguments).city),
            ["Oslo", "Rome"],
          );
          const messages = [...question, ...answered(reply)];
          assert.equal((await chatWith(specOf(next), { messages, tools: [WEATHER] })).text, "Sunny in both.");
          const [system, , asked, ...results] = aimock.getLastRequest().body.messages;
          assert.deepEqual([system.content, results.length], ["Be brief.", 2]);
          assert.deepEqual(
            results.map(({ tool_call_id }) => tool_call_id),
            asked.tool_calls.map(({ id }) => id),
          );
        });
      }

      it("runs a step with a schema, and takes nothing from the SDK's variables", async () => {
        const { server, spec } = await serving(({ url }) => ({
          status: 307,
          body: "",
          headers: { location: aimock.url + url },
        }));
        const planted = await closedAddress();
        const environment = {
          ...Object.fromEntries(
            ["OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE"].map((name) => [`${name}_API_KEY`, "planted"]),
          ),
          ANTHROPIC_AUTH_TOKEN: "planted",
          ANTHROPIC_CUSTOM_HEADERS: "x-key: planted",
          ANTHROPIC_BASE_URL: planted,
          GOOGLE_GEMINI_BASE_URL: planted,
          GOOGLE_GENAI_USE_VERTEXAI: "true",
        };
        const schema = "{ type: object, properties: { n: { type: integer, minimum: 1 } } }";
        const files =
          workflow(`- { id: a, agent: { prompt: count, output: { schema: ${schema} } } }`) +
          document("AgentModel", "default", `provider: ${provider}\nmodel: m\napi_base: ${spec.api_base}`);
        const { json } = await project(files, environment).cli("run", "main.agent.yaml", "--json");
        assert.deepEqual([json.error, json.output], [null, { n: 3 }]);
        assert.doesNotMatch(JSON.stringify(server.requests), /planted/);
      });

      it("sends its key, but not on to another origin", async () => {
        const other = await kept(startServer(() => refusal(401, "Who are you?")));
        const { server, spec } = await serving(() => ({
          status: 307,
          body: "",
          headers: { location: other.url },
        }));
        assert.equal((await failureOf(chatWith(spec))).code, "resource_denied");
        assert.match(server.requests[0].headers[keyHeader], /planted$/);
        assert.doesNotMatch(JSON.stringify(other.requests), /planted/);
      });

      it("gives the cause of a failure and the time to wait, and never retries by itself", async () => {
        for (const [status, cause] of [
          [429, "rate_limit"],
          [503, "server_error"],
          [529, "server_error"],
        ]) {
          const { server, spec } = await serving(() =>
            refusal(status, "Timed out, not now", { "retry-after": "7" }),
          );
          const failure = await failureOf(chatWith(spec));
          assert.deepEqual([failure.cause, failure.retry_after_ms, server.requests.length], [cause, 7000, 1]);
          assert.match(failure.message, /: Timed out, not now\. /);
        }
      });

      it("says what to do about a refused connection", async () => {
        const { message, file } = await failureOf(chatWith(specOf(provider, await closedAddress())));
        assert.match(message, /connection was refused\. Start the server/);
        assert.equal(file, "model.yaml");
      });

      for (const [title, handle, words] of [
        ["ends without a reason", () => events(...begun), /stopped before it finished/],
        ["turns into an error", () => events(...begun, broken), /: Overloaded[. ]/],
        ["falls silent", hanging, /fell silent for 0.1 s/],
        ["loses its connection", (...both) => (hanging(...both), void both[1].socket.end()), /was lost/],
      ]) {
        it(`fails, and can be retried, when a stream ${title}`, async () => {
          const { server, spec } = await serving(handle);
          const { cause, message } = await failureOf(chatWith({ ...spec, idle_timeout: 0.1 }));
          assert.match(message, words);
          assert.equal(cause, "server_error");
          await server.requests[0].closed;
        });
      }

      it("ends the request when it is cancelled", async () => {
        const { server, spec } = await serving(hanging);
        const cancellation = new AbortController();
        const asking = chatWith(spec, { signal: cancellation.signal, onText: () => cancellation.abort() });
        await assert.rejects(asking, { name: "AbortError" });
        await server.requests[0].closed;
      });
    });
  }
});

describe("the standard keys of Anthropic and Gemini", () => {
  const keys = { ANTHROPIC_API_KEY: "a", GEMINI_API_KEY: "g" };

  it("go to their provider's own address alone", () => {
    assert.deepEqual(endpointFor({ provider: "anthropic" }, keys).headers, { "x-api-key": "a" });
    assert.deepEqual(endpointFor({ provider: "gemini" }, keys).headers, { "x-goog-api-key": "g" });
    for (const [provider, api_base] of [
      ["anthropic", "https://api.anthropic.com.example.test"],
      ["anthropic", "http://api.anthropic.com"],
      ["gemini", "https://api.anthropic.com"],
      ["gemini", "https://storage.googleapis.com"],
    ])
      assert.deepEqual(endpointFor({ provider, api_base }, keys).headers, {});
  });

  it("are asked for by name", () => {
    assert.throws(() => endpointFor({ provider: "anthropic" }), /ANTHROPIC_API_KEY/);
    assert.throws(() => endpointFor({ provider: "gemini" }), /GEMINI_API_KEY/);
  });
});

describe("the cost of a reply", () => {
  const tokens = { input: 100_000, output: 10_000, cacheRead: 40_000 };
  const cost = async (spec, counts = tokens) =>
    (await costOf(endpointFor({ api_key: "k", ...spec }), counts))?.toFixed(4);

  it("is the list price at the provider's own address, with the cache's rates", async () => {
    assert.equal(await cost({ provider: "openai", model: "gpt-4o" }), "0.3000");
    assert.equal(await cost({ provider: "gemini", model: "models/gemini-2.5-flash" }), "0.0442");
    const claude = { provider: "anthropic", model: "claude-sonnet-4-5" };
    assert.equal(await cost(claude, { ...tokens, cacheWrite: 20_000 }), "0.3570");
  });

  it("is the model's own price where it has one", async () => {
    const model = { provider: "openai", model: "gpt-4o" };
    assert.equal(await cost({ ...model, price: { input: 10, output: 100 } }), "2.0000");
    assert.equal(await cost({ ...model, price: { input: 10, output: 100, cached_input: 0 } }), "1.6000");
  });

  it("is unknown elsewhere and for an unlisted model, which max_cost then refuses", async () => {
    for (const spec of [
      { provider: "openai", model: "gpt-4o", api_base: "https://gateway.example.test/v1" },
      { provider: "azure", model: "gpt-4o", api_base: "https://team.openai.azure.com" },
      { provider: "openai", model: "not-in-the-list" },
    ]) {
      assert.equal(await cost(spec), undefined);
      const endpoint = { ...endpointFor({ api_key: "k", ...spec }), needsPrice: true };
      assert.match((await failureOf(requirePrice(endpoint))).message, /"max_cost" cannot count/);
    }
  });
});

describe("a run with max_cost", () => {
  const limited = (spec, environment) =>
    project(
      workflow("- { id: a, agent: {} }", "limits: { max_cost: 1 }") + document("AgentModel", "default", spec),
      environment,
    );

  it("passes the check with a model that may have a list price", async () => {
    const { models } = await limited("provider: anthropic\nmodel: claude-sonnet-4-5").snapshot();
    assert.equal(models.default.spec.price, undefined);
  });

  it("refuses a model that turns out to have none, before calling it", async () => {
    const server = await kept(startServer(() => refusal(500, "Called")));
    const { error } = await limited("provider: openai\nmodel: gpt-4o\napi_base: ${BASE}", {
      BASE: server.url,
    }).run("");
    assert.deepEqual([error.code, server.requests.length], ["invalid_graph", 0]);
    assert.match(error.message, /"max_cost" cannot count "default"/);
  });
});
