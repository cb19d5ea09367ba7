import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { answered, chatWith, events, failureOf, refusal, user, WEATHER } from "../support/chat.ts";
import { startModelServer } from "../support/model-server.ts";
import { kept } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

async function modelThat(answer, more = {}) {
  const server = await kept(startModelServer(answer));
  const ask = (request, other) =>
    chatWith(
      { provider: "openai", api_base: server.url, ...more, ...other },
      { tools: [WEATHER], ...request },
    );
  return { ask, server, sent: () => server.requests.at(-1).json };
}

const streaming = (deltas, finish = "stop") =>
  modelThat((_body, stream) => {
    for (const delta of deltas) stream.delta(delta);
    stream.end(finish);
  });
const piece = (fields, name, text) => ({ tool_calls: [{ ...fields, function: { name, arguments: text } }] });
const [OSLO, ROME] = ['{"city":"Oslo"}', '{"city":"Rome"}'];

describe("a server that is only like OpenAI's", () => {
  it("may send its text as a list of parts, with the reasoning among them", async () => {
    const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm." }] };
    const { ask } = await streaming([
      { content: [thinking, { type: "text", text: "Sun" }] },
      { content: "ny" },
    ]);
    const { text, pieces } = await ask();
    assert.deepEqual([text, pieces], ["Sunny", ["Sun", "ny"]]);
  });

  it("has its own words for a reply that was cut or given up", async () => {
    const endedBy = async (reason) => (await streaming([{ content: "Half" }], reason)).ask();
    for (const reason of ["max_tokens", "model_length"]) assert.equal((await endedBy(reason)).isCut, true);
    for (const reason of ["abort", "insufficient_system_resource"])
      assert.equal((await failureOf(endedBy(reason))).cause, "server_error");
    assert.equal((await endedBy("eos")).isCut, false);
  });

  it("may answer 200 with an error, whose words and cause are kept", async () => {
    const { ask } = await modelThat(() => ({ body: { error: { code: 429, message: "Upstream is busy" } } }));
    const { cause, message } = await failureOf(ask());
    assert.equal(cause, "rate_limit");
    assert.match(message, /Upstream is busy/);
  });

  it("may give the time to wait in milliseconds, and a status that has no name", async () => {
    const { ask } = await modelThat(() => refusal(529, "Overloaded", { "retry-after-ms": "1500" }));
    const { retry_after_ms, message } = await failureOf(ask());
    assert.equal(retry_after_ms, 1500);
    assert.match(message, /answered 529: Overloaded/);
  });

  it("may end with no text, which the trace notes", async () => {
    const { text, notes } = await (await streaming([])).ask();
    assert.deepEqual([text, notes], ["", ["The model ended its turn with no text."]]);
  });

  it("may compress its answer, after an early hint", async () => {
    const body = gzipSync(JSON.stringify({ choices: [{ message: { content: "Sunny" } }] }));
    let sent = body;
    const server = await kept(
      startServer((_request, response) => {
        response.writeEarlyHints({ link: "</a>; rel=preload" });
        response.writeHead(200, { "content-type": "application/json", "content-encoding": "gzip" }).end(sent);
      }),
    );
    const ask = () => chatWith({ provider: "openai", api_base: server.url }, {});
    assert.equal((await ask()).text, "Sunny");
    sent = body.subarray(0, 20);
    assert.equal((await failureOf(ask())).cause, "server_error");
  });

  it("may want the user and password of its address", async () => {
    const { ask, server } = await modelThat(() => "hi");
    await ask({}, { api_base: server.url.replace("//", "//me:100%@") });
    assert.equal(server.requests[0].headers.authorization, `Basic ${btoa("me:100%")}`);
  });
});

describe("tool calls in OpenAI's format", () => {
  it("offers a schema that providers would refuse in a form that they take", async () => {
    const { ask, sent } = await modelThat(() => "hi");
    const oneOf = [
      { properties: { action: { const: "add" }, labels: { type: "array" } }, required: ["labels"] },
      { properties: { action: { const: "close" } } },
    ];
    const tools = [{ type: "object" }, { oneOf }].map((parameters) => ({ ...WEATHER, parameters }));
    await ask({ tools });
    const [bare, either] = sent().tools.map((tool) => tool.function);
    assert.deepEqual(bare.parameters, { type: "object", properties: {} });
    assert.deepEqual(either.parameters, {
      type: "object",
      properties: {
        action: { anyOf: [{ const: "add" }, { const: "close" }] },
        labels: { type: "array", items: {} },
      },
    });
    assert.ok(either.description.endsWith(JSON.stringify({ oneOf })));
  });

  it("offers the tools, and returns each result under its call's id", async () => {
    const { ask, sent } = await modelThat(() => ({ calls: [{ name: "weather", args: { city: "Oslo" } }] }));
    const reply = await ask();
    assert.deepEqual(sent().tools, [{ type: "function", function: WEATHER }]);
    assert.deepEqual(reply.calls, [{ id: "call_1_0", name: "weather", arguments: OSLO }]);
    await ask({ messages: [user("hi"), ...answered(reply)] });
    const call = { id: "call_1_0", type: "function", function: { name: "weather", arguments: OSLO } };
    assert.deepEqual(sent().messages.slice(1), [
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: "call_1_0", content: "sunny" },
    ]);
  });

  const halves = (first, rest, text, name) => [
    piece(first, "weather", text.slice(0, 4)),
    piece(rest, name, text.slice(4)),
  ];
  const [a, b] = [
    halves({ index: 0, id: "a" }, { index: 0 }, OSLO),
    halves({ index: 1, id: "b" }, { index: 1 }, ROME),
  ];
  for (const [quirk, deltas] of Object.entries({
    "interleaved pieces": [a[0], b[0], a[1], b[1]],
    "no index": [...halves({ id: "a" }, {}, OSLO), ...halves({ id: "b" }, {}, ROME)],
    "index 0 for both": [...a, ...halves({ index: 0, id: "b" }, { index: 0, id: "" }, ROME)],
    "id and name in every piece": [
      ...halves({ id: "a" }, { id: "a" }, OSLO, "weather"),
      ...halves({ id: "b" }, { id: "b" }, ROME, "weather"),
    ],
    "one id for both": [...a, ...halves({ index: 1, id: "a" }, { index: 1 }, ROME)],
    "neither id nor index": [...halves({}, {}, OSLO, "weather"), ...halves({}, {}, ROME)],
    "arguments as objects": [OSLO, ROME].map((text) => piece({ index: 0 }, "weather", JSON.parse(text))),
  })) {
    it(`keeps two calls apart with ${quirk}, although the stream ends in "stop"`, async () => {
      const { calls } = await (await streaming(deltas)).ask();
      assert.deepEqual(
        calls.map((call) => call.name + call.arguments),
        [`weather${OSLO}`, `weather${ROME}`],
      );
      assert.equal(new Set(calls.map(({ id }) => id).filter(Boolean)).size, 2);
    });
  }

  it("gives each call an id of its own, and the server back the id that it chose", async () => {
    for (const id of ["call_0", "functions.weather:0"]) {
      const { ask, sent } = await streaming([piece({ id }, "weather", "")]);
      const first = await ask();
      const second = await ask({ messages: [user("hi"), ...answered(first)] });
      assert.notEqual(second.calls[0].id, first.calls[0].id);
      assert.match(first.calls[0].id + second.calls[0].arguments, /^\w+\{\}$/);
      assert.deepEqual([sent().messages[1].tool_calls[0].id, sent().messages[2].tool_call_id], [id, id]);
    }
  });

  it("sends signatures and reasoning back to the same model, and to no other", async () => {
    const extra_content = { google: { thought_signature: "opaque" } };
    const block = (thinking, signature) => ({ thinking_blocks: [{ type: "thinking", thinking, signature }] });
    const { ask, sent } = await streaming([
      { reasoning_content: "Let me ", ...block("Let me ") },
      { reasoning_content: "look.", ...block("look.") },
      block("", "signed"),
      piece({ id: "a", extra_content }, "weather", OSLO),
    ]);
    const reply = await ask();
    assert.deepEqual([reply.text, reply.pieces], ["", []]);
    const messages = JSON.parse(JSON.stringify([user("hi"), ...answered(reply)]));
    await ask({ messages });
    const { reasoning_content, thinking_blocks, tool_calls } = sent().messages[1];
    assert.deepEqual([reasoning_content, tool_calls[0].extra_content], ["Let me look.", extra_content]);
    assert.deepEqual({ thinking_blocks }, block("Let me look.", "signed"));
    for (const other of [{ model: "other" }, { provider: "litellm" }]) {
      await ask({ messages }, other);
      assert.doesNotMatch(JSON.stringify(sent()), /opaque|signed|Let me/);
    }
  });

  it("hands malformed arguments on, but keeps them out of the next request", async () => {
    const { ask, sent } = await streaming([piece({ id: "a" }, "weather", "{city")]);
    const reply = await ask();
    await ask({ messages: [user("hi"), ...answered(reply)] });
    assert.deepEqual(
      [reply.calls[0].arguments, sent().messages[1].tool_calls[0].function.arguments],
      ["{city", "{}"],
    );
  });

  it("gives no calls from a reply that was cut", async () => {
    const { calls, isCut, notes } = await (await streaming([...a, b[0]], "length")).ask();
    assert.deepEqual([calls, isCut], [undefined, true]);
    assert.match(notes[0], /tool calls were dropped/);
  });

  it("leaves the form to words while a compatible server has tools to call", async () => {
    const { ask, sent } = await modelThat(() => "yes");
    const form = { type: "choice", choices: ["yes"] };
    await ask({ form });
    assert.equal(sent().response_format, undefined);
    await ask({ form, tools: [] });
    assert.deepEqual([sent().response_format.type, sent().tools], ["json_schema", undefined]);
  });
});

describe("reasoning and tokens in OpenAI's format", () => {
  it("maps the level, and blames the file that set it", async () => {
    const { ask, sent } = await modelThat(() => refusal(400, "Unsupported value: 'reasoning_effort'"));
    const { message, file } = await failureOf(ask({ sampling: { reasoning: "off" } }));
    assert.deepEqual([sent().reasoning_effort, sent().reasoning, file], ["none", undefined, "model.yaml"]);
    assert.match(message, /Remove or change "reasoning"/);
    const ofStep = await failureOf(ask({ sampling: { reasoning: "high" }, overridden: ["reasoning"] }));
    assert.deepEqual([sent().reasoning_effort, ofStep.file], ["high", undefined]);
  });

  it("counts reasoning once, inside or outside the completion's tokens", async () => {
    for (const completion_tokens of [5, 25]) {
      const usage = {
        prompt_tokens: 10,
        completion_tokens,
        total_tokens: 35,
        prompt_tokens_details: { cached_tokens: 4 },
      };
      const { ask } = await modelThat(() =>
        events({ choices: [{ delta: {}, finish_reason: "stop" }], usage }),
      );
      assert.deepEqual((await ask()).tokens, { input: 10, output: 25, cacheRead: 4 });
    }
  });
});

describe("a model's context size", () => {
  const long = { messages: [user("word ".repeat(400))], tools: [] };

  it("is noted when a prompt comes near it or passes it", async () => {
    const { ask } = await modelThat(() => "ok");
    const noted = async (context_size) => (await ask(long, { context_size })).notes.join();
    assert.equal(await noted(4000), "");
    assert.match(await noted(600), /about 500 tokens and "context_size" is 600: little room/);
    assert.match(await noted(300), /may have dropped part/);
  });

  it("is given as the likely cause of a misleading error", async () => {
    const { ask } = await modelThat(() => refusal(500, "no user query found in messages"), {
      provider: "ollama",
    });
    assert.match(
      (await failureOf(ask(long, { context_size: 300 }))).message,
      /probably too long.*OLLAMA_CONTEXT_LENGTH/,
    );
    assert.doesNotMatch((await failureOf(ask(long, { context_size: 4000 }))).message, /too long/);
  });

  it("is blamed rather than max_tokens when the server names both", async () => {
    const { ask } = await modelThat(() => refusal(400, "input length and max_tokens exceed context limit"));
    assert.match((await failureOf(ask({ sampling: { max_tokens: 9 } }))).message, /prompt is too long/);
  });
});
