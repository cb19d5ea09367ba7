import assert from "node:assert/strict";
import { endpointOf } from "../../runner/models/endpoint.ts";
import { hidingReasoning, withoutReasoning } from "../../runner/models/reasoning.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, pathOf, project, workflow } from "../support/project.ts";
import { closedAddress, startServer } from "../support/servers.ts";

/** One agent step against a fake server. `agent` and `more` are YAML in flow style. */
async function ask(
  answer,
  { agent = 'prompt: "{{ input }}"', more = "", model = "", input = "hi", environment } = {},
) {
  const server = await kept(startModelServer(answer));
  const folder = project(
    workflow(`- { id: a, agent: { ${agent} }, ${more} }`) + modelAt(server, model),
    environment,
  );
  const result = await folder.run(input);
  return { ...result, events: folder.events, requests: server.requests, body: server.requests[0]?.json };
}

const refusal = (status, message, headers = {}) => ({ status, headers, body: { error: { message } } });

describe("a model call", () => {
  it("streams the reply and counts its tokens", async () => {
    const { output, usage, events, mock } = await ask(() => ["Hel", "lo!"]);
    assert.deepEqual([output, usage.total_tokens, mock], ["Hello!", 15, false]);
    assert.deepEqual(
      events.filter(({ type }) => type === "text.delta").map(({ text }) => text),
      ["Hel", "lo!"],
    );
  });

  it("sends only the settings that were written, the step's over the model's", async () => {
    assert.deepEqual(Object.keys((await ask(() => "")).body), [
      "model",
      "messages",
      "stream",
      "stream_options",
    ]);
    const { body } = await ask(() => "", { agent: "temperature: 0", model: "temperature: 1\nmax_tokens: 9" });
    assert.deepEqual(
      [body.temperature, body.max_tokens, body.top_p, body.max_completion_tokens],
      [0, 9, undefined, undefined],
    );
  });

  it("never reads a user's text as a template", async () => {
    const input = "{{ user.id }} {% if %} ${HOME}";
    assert.equal((await ask(() => "", { input })).body.messages[0].content, input);
  });

  it("attaches the input, in a fence that it cannot close, to a prompt that reads no name", async () => {
    const { body } = await ask(() => "", { agent: "prompt: Summarize.", input: "a ``` b" });
    assert.equal(body.messages[0].content, "Summarize.\n\nThe input, as data:\n````\na ``` b\n````");
    const exact = await ask(() => "", {
      agent: "prompt: Go., context_injection: [input.x]",
      input: { x: 1, secret: 2 },
    });
    assert.equal(exact.body.messages[0].content, "Go.\n\ninput.x, as data:\n```\n1\n```");
  });

  it("switches the token limit's name once when it is refused, and says so", async () => {
    const answer = (body) =>
      body.max_tokens
        ? refusal(400, "Unsupported parameter: 'max_tokens' is not supported with this model.")
        : "ok";
    const { output, requests, events } = await ask(answer, { agent: "max_tokens: 9" });
    assert.deepEqual([output, requests[1].json.max_completion_tokens, requests.length], ["ok", 9, 2]);
    assert.match(events.find(({ note }) => note).note, /refused "max_tokens"/);
    assert.equal(
      (await ask(() => refusal(400, "max_tokens is too large"), { agent: "max_tokens: 9" })).requests.length,
      1,
    );
  });

  it("takes an answer that was not streamed", async () => {
    const whole = {
      choices: [{ message: { content: "whole" }, finish_reason: "stop" }],
      usage: { prompt_tokens: 1, completion_tokens: 2 },
    };
    const { output, usage } = await ask(() => ({ body: whole }));
    assert.deepEqual([output, usage.total_tokens], ["whole", 3]);
  });

  it("ends the request when the run is cancelled", async () => {
    const server = await kept(startModelServer((_body, stream) => void stream.write("Once upon")));
    const folder = project(workflow("- { id: a, agent: {} }\n- { id: b, agent: {} }") + modelAt(server));
    const running = folder.run("");
    const request = await server.request();
    await (await folder.runs()).cancel(folder.events[0].runId);
    await request.closed;
    assert.deepEqual(
      [(await running).status, pathOf(await running), server.requests.length],
      ["cancelled", "a!", 1],
    );
  });
});

describe("a model's failure", () => {
  for (const [title, answer, code, words] of [
    [
      "a bad key",
      refusal(401, "Incorrect API key"),
      "resource_denied",
      /401 Unauthorized: Incorrect API key\. Check that the key/,
    ],
    ["a rate limit", refusal(429, "Slow down"), "resource_unavailable", /rate limit.*retry/],
    ["an unknown model", refusal(404, "No such model"), "resource_denied", /Check the name "fake"/],
    [
      "a web page",
      { body: "<html>", headers: { "content-type": "text/html" } },
      "resource_unavailable",
      /web page.*\/v1/,
    ],
  ]) {
    it(`says what to do about ${title}, without retrying by itself`, async () => {
      const { error, requests } = await ask(() => answer, {
        model: "api_key: ${KEY}",
        environment: { KEY: "a-wrong-key" },
      });
      assert.deepEqual([error.code, requests.length], [code, 1]);
      assert.match(error.message, words);
    });
  }

  it("says what to do about a refused connection, at the model's line", async () => {
    const model = document(
      "AgentModel",
      "default",
      `provider: ollama\nmodel: m\napi_base: ${await closedAddress()}`,
    );
    const { error } = await project({
      "main.agent.yaml": workflow("- { id: a, agent: {} }"),
      "model.yaml": model,
    }).run("");
    assert.match(error.message, /connection was refused\. Start Ollama with "ollama serve"/);
    assert.deepEqual([error.code, error.file, error.line], ["resource_unavailable", "model.yaml", 4]);
  });

  it("never takes a stream that just stops for a reply, and can retry it", async () => {
    const answer = (_body, stream, count) =>
      count > 1 ? "whole" : (stream.write("half"), void stream.drop());
    assert.match((await ask(answer)).error.message, /stopped before it finished/);
    assert.equal((await ask(answer, { agent: "retry: { on: [server_error], backoff: 0 }" })).output, "whole");
  });

  it("retries only the causes named, as often as allowed, after Retry-After", async () => {
    const times = [];
    const limited = () => (times.push(Date.now()), refusal(429, "Slow down", { "retry-after": "0.1" }));
    const { error } = await ask(limited, { agent: "retry: { attempts: 3, backoff: 0 }" });
    assert.match(error.message, /^After 3 attempts/);
    assert.ok(times.length === 3 && times[2] - times[0] >= 190);
    assert.equal((await ask(limited, { agent: "retry: { on: [timeout], backoff: 0 }" })).requests.length, 1);
  });

  it("takes the timeout route, and ends the request", async () => {
    const result = await ask((_body, stream) => void stream.write("…"), {
      agent: "timeout: 0.5",
      more: "routes: { timeout: END }",
    });
    assert.equal(pathOf(result), "a!:timeout");
    await Promise.all(result.requests.map(({ closed }) => closed));
  });
});

describe("a JSON reply", () => {
  const SCHEMA = "output: { schema: { type: object, required: [n], properties: { n: { type: integer } } } }";

  for (const text of [
    '{"n": 1}',
    '```json\n{"n": 1}\n```',
    'Here it is: {"n": 1}. Anything else?',
    '<think>{"n": 2}?</think>{"n": 1}',
  ]) {
    it(`is read from ${JSON.stringify(text)}`, async () =>
      assert.deepEqual((await ask(() => text, { agent: SCHEMA })).output, { n: 1 }));
  }

  it("is asked for natively, and validated all the same", async () => {
    const { body, error } = await ask(() => '{"n": "one"}', { agent: SCHEMA });
    assert.deepEqual(body.response_format.json_schema.schema.required, ["n"]);
    assert.equal(error.code, "parse_error");
    assert.match(error.message, /does not fit.*In "n"/);
  });

  it("says what to do when it is not JSON, and can be retried", async () => {
    const answer = (_body, _stream, count) => (count > 1 ? '{"n": 1}' : "I think one.");
    assert.match((await ask(answer, { agent: SCHEMA })).error.message, /not JSON: "I think one\.".*retry/);
    assert.deepEqual(
      (await ask(answer, { agent: `${SCHEMA}, retry: { on: [parse_error], backoff: 0 }` })).output,
      { n: 1 },
    );
  });

  it("writes only the names that the author declared, and keeps long ids exact", async () => {
    const server = await kept(
      startModelServer(() => '{"id": 12345678901234567891, "role": "admin", "verdict": "Yes"}'),
    );
    const steps = `
      - { id: a, agent: { output: { map: { id: order }, signal_from: verdict } }, routes: { "yes": b, "no": END } }
      - { id: b, kind: Response, response: "{{ order }} {{ role }}" }`;
    assert.equal(
      (await project(workflow(steps) + modelAt(server)).run({ role: "guest" })).output,
      "12345678901234567891 guest",
    );
  });
});

describe("a signal", () => {
  const choose = (text, more = "") =>
    ask(() => text, {
      agent: "output: { format: signal }",
      more: `routes: { refund: END, question: END, ${more} }`,
    });

  it("is read through letter case, punctuation and JSON", async () => {
    for (const text of ["refund", " **Refund**.\n", '{"signal": "refund"}'])
      assert.equal(pathOf(await choose(text)), "a:refund");
  });

  it("is never picked out of a sentence", async () => {
    assert.equal((await choose("This is not a refund")).error.code, "parse_error");
    assert.equal(pathOf(await choose("This is not a refund", "default: END")), "a");
  });
});

describe("reasoning", () => {
  it("is cut off the reply, but left alone inside it", () => {
    assert.equal(withoutReasoning("hm, so</think>\n\nAnswer"), "Answer");
    for (const text of ['{"a": "x</think> y"}', "Close it with </think> at the end."])
      assert.equal(withoutReasoning(text), text);
  });

  it("is hidden from the stream wherever the pieces are cut", () => {
    const text = "<think>a < b</think>Answer <b>";
    for (let size = 1; size < text.length; size++) {
      let shown = "";
      const write = hidingReasoning((piece) => (shown += piece));
      for (let at = 0; at < text.length; at += size) write(text.slice(at, at + size));
      assert.equal(shown, "Answer <b>");
    }
  });
});

describe("the mock model", () => {
  const run = (agent, more = "") => project(workflow(`- { id: a, agent: { ${agent} }, ${more} }`)).run("hi");

  it("echoes, picks the first signal, and is labelled", async () => {
    assert.deepEqual(await run('prompt: "say {{ input }}"').then(({ output, mock }) => [output, mock]), [
      "say hi",
      true,
    ]);
    assert.equal(
      pathOf(await run("output: { format: signal }", "routes: { error: END, b: END, a: END }")),
      "a:b",
    );
    assert.equal(pathOf(await run("output: { signal_from: x.y }", "routes: { go: END }")), "a:go");
  });

  it("fills a schema, bounds and references included", async () => {
    const tree =
      "{ type: object, required: [kids], properties: { kids: { type: array, items: { $ref: '#/$defs/tree' } } } }";
    const fields =
      "n: { type: integer, exclusiveMinimum: 3 }, e: { type: string, format: email }, s: { type: string, minLength: 20 }, t: { $ref: '#/$defs/tree' }";
    const { output, error } = await run(
      `output: { schema: { type: object, properties: { ${fields} }, $defs: { tree: ${tree} } } }`,
    );
    assert.deepEqual([error, output.n, output.s.length], [null, 4, 20]);
  });

  it("never answers for a real provider that lacks its key", async () => {
    const { error, mock } = await run("model: openai/gpt-4o");
    assert.match(error.message, /OPENAI_API_KEY is not set/);
    assert.equal(mock, false);
  });
});

describe("a provider's address and key", () => {
  const endpoint = (spec, values) =>
    endpointOf(
      "m",
      { model: "m", ...spec },
      { get: (name) => values[name], expand: (text) => text, unset: (name) => new Error(name) },
    );

  it("gives the standard key to the provider's own address alone", () => {
    const keys = { OPENAI_API_KEY: "k", AZURE_OPENAI_API_KEY: "z" };
    assert.deepEqual(endpoint({ provider: "openai" }, keys).headers, { authorization: "Bearer k" });
    assert.deepEqual(
      endpoint({ provider: "azure", api_base: "https://team.openai.azure.com" }, keys).headers,
      { "api-key": "z" },
    );
    for (const api_base of [
      "https://api.openai.com.example.test/v1",
      "http://api.openai.com/v1",
      "https://example.test/api.openai.com",
    ]) {
      for (const provider of ["openai", "azure", "ollama", "litellm"])
        assert.deepEqual(endpoint({ provider, api_base }, keys).headers, {});
    }
  });

  it("sends nothing from the SDK's own variables to another server", async () => {
    const server = await kept(startModelServer(() => "ok"));
    const environment = {
      OPENAI_API_KEY: "planted-1",
      OPENAI_ORG_ID: "planted-2",
      OPENAI_CUSTOM_HEADERS: "x-key: planted-3",
    };
    const { stdout } = await project(workflow("- { id: a, agent: {} }") + modelAt(server), environment).cli(
      "run",
      "main.agent.yaml",
    );
    assert.equal(stdout, "ok\n");
    assert.doesNotMatch(JSON.stringify(server.requests[0].headers), /planted|authorization/);
  });

  for (const [spec, path, header] of [
    ["provider: ollama", "/v1/chat/completions", "authorization"],
    ["provider: litellm", "/chat/completions", "authorization"],
    ["provider: azure", "/openai/v1/chat/completions", "api-key"],
    [
      "provider: azure\napi_version: 2024-10-21",
      "/openai/deployments/m/chat/completions?api-version=2024-10-21",
      "api-key",
    ],
  ]) {
    it(`calls ${path} with a key from .env`, async () => {
      const server = await kept(startModelServer(() => "ok"));
      const model = document(
        "AgentModel",
        "default",
        `${spec}\nmodel: m\napi_key: \${KEY}\napi_base: ${server.url.replace("/v1", "/")}`,
      );
      await project({
        "main.agent.yaml": workflow("- { id: a, agent: {} }") + model,
        ".env": '\uFEFFKEY="from-the-file"\r\n',
      }).run("");
      assert.equal(server.requests[0].url, path);
      assert.match(server.requests[0].headers[header], /from-the-file$/);
    });
  }

  it("drops the key when the server redirects to another origin", async () => {
    const other = await kept(startModelServer(() => "ok"));
    const first = await kept(
      startServer(() => ({ status: 307, body: "", headers: { location: `${other.url}/chat/completions` } })),
    );
    const model = document(
      "AgentModel",
      "default",
      `provider: azure\nmodel: m\napi_key: \${KEY}\napi_base: ${first.url}`,
    );
    assert.equal(
      (await project(workflow("- { id: a, agent: {} }") + model, { KEY: "planted" }).run("")).output,
      "ok",
    );
    assert.deepEqual(
      [first.requests[0].headers["api-key"], other.requests[0].headers["api-key"]],
      ["planted", undefined],
    );
  });
});
