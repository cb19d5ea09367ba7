import assert from "node:assert/strict";
import { answered, chatWith, events, failureOf, refusal, user, WEATHER } from "../support/chat.ts";
import { kept } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

/** Each block is its opening and its deltas. */
function reply(blocks, stop_reason = "end_turn", more = {}) {
  const usage = {
    input_tokens: 10,
    cache_read_input_tokens: 100,
    cache_creation_input_tokens: 20,
    output_tokens: 1,
  };
  return events(
    { type: "message_start", message: { usage } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    ]),
    {
      type: "message_delta",
      delta: { stop_reason, ...more },
      usage: { input_tokens: null, output_tokens: 7 },
    },
    { type: "message_stop" },
  );
}

const OK = reply([
  [
    { type: "text", text: "" },
    { type: "text_delta", text: "ok" },
  ],
]);
const THOUGHT_AND_CALL = [
  [
    { type: "thinking", thinking: "" },
    { type: "thinking_delta", thinking: "Hm." },
    { type: "signature_delta", signature: "signed" },
  ],
  [{ type: "redacted_thinking", data: "opaque" }],
  [{ type: "text", text: "" }],
  [
    { type: "tool_use", id: "toolu_1", name: "weather", input: {} },
    ...['{"city":', '"Oslo"}'].map((partial_json) => ({ type: "input_json_delta", partial_json })),
  ],
];

async function claudeThat(answer) {
  const server = await kept(startServer(({ body }) => answer(JSON.parse(body))));
  return {
    ask: (request, more) =>
      chatWith({ provider: "anthropic", api_base: `${server.url}/v1`, ...more }, request),
    last: () => server.requests.at(-1),
    sent: () => JSON.parse(server.requests.at(-1).body),
  };
}

describe("Anthropic's models", () => {
  it("get only what was written and a limit, and count cached tokens as input", async () => {
    const { ask, sent, last } = await claudeThat(() => OK);
    assert.deepEqual((await ask()).tokens, { input: 130, output: 7, cacheRead: 100, cacheWrite: 20 });
    assert.deepEqual(sent(), { model: "m", messages: [user("hi")], max_tokens: 32_000, stream: true });
    assert.deepEqual([last().url, last().headers["anthropic-version"]], ["/v1/messages", "2026-10-21"]);
  });

  it("get a temperature under the version of the API that has one", async () => {
    const { ask, sent, last } = await claudeThat(() => OK);
    await ask({ sampling: { temperature: 0 } });
    assert.deepEqual([sent().temperature, last().headers["anthropic-version"]], [0, "2023-06-01"]);
  });

  it("get a lower limit when they refuse the default, but not when they refuse the author's", async () => {
    const { ask } = await claudeThat(({ max_tokens }) =>
      max_tokens > 8192 ? refusal(400, `max_tokens: ${max_tokens} > 8192, which is the maximum allowed`) : OK,
    );
    assert.match((await ask()).notes[0], /4096 was sent/);
    assert.match((await failureOf(ask({ sampling: { max_tokens: 9000 } }))).message, /change "max_tokens"/);
  });

  it("get a level of reasoning, or a budget if they take no level", async () => {
    const { ask, sent } = await claudeThat(({ model, thinking }) =>
      model === "old" && thinking.type === "adaptive"
        ? refusal(400, "adaptive thinking is not supported on this model")
        : OK,
    );
    await ask({ sampling: { reasoning: "high" } });
    assert.deepEqual([sent().thinking, sent().output_config], [{ type: "adaptive" }, { effort: "high" }]);
    await ask({ sampling: { reasoning: "off" } });
    assert.deepEqual([sent().thinking, sent().output_config], [{ type: "disabled" }, undefined]);
    await ask({ sampling: { reasoning: "high", max_tokens: 6000 } }, { model: "old" });
    assert.deepEqual(
      [sent().thinking, sent().output_config],
      [{ type: "enabled", budget_tokens: 3000 }, undefined],
    );
  });

  it("get their signed reasoning back, and another model does not", async () => {
    const { ask, sent } = await claudeThat(() => reply(THOUGHT_AND_CALL, "tool_use"));
    const [said, result] = answered(await ask({ tools: [WEATHER] }));
    const messages = [user("hi"), said, user("Hurry."), { ...result, isError: true }];
    const call = { type: "tool_use", id: "toolu_1", name: "weather", input: { city: "Oslo" } };
    await ask({ messages });
    assert.deepEqual(
      sent()
        .messages.slice(1)
        .map(({ content }) => content),
      [
        [
          { type: "thinking", thinking: "Hm.", signature: "signed" },
          { type: "redacted_thinking", data: "opaque" },
          call,
        ],
        [{ type: "tool_result", tool_use_id: "toolu_1", content: "sunny", is_error: true }],
        "Hurry.",
      ],
    );
    await ask({ messages }, { model: "other" });
    assert.deepEqual(sent().messages[1].content, [call]);
  });

  it("go on without reasoning whose signature no longer holds", async () => {
    const { ask } = await claudeThat((body) =>
      JSON.stringify(body).includes("signed")
        ? refusal(400, "Invalid `signature` in `thinking` block")
        : reply(THOUGHT_AND_CALL, "tool_use"),
    );
    const messages = [user("hi"), ...answered(await ask())];
    assert.match((await ask({ messages })).notes[0], /reasoning of earlier turns/);
    assert.equal(messages[1].native.message[0].signature, "signed");
  });

  it("get a schema in their own terms, unless that would change what it allows", async () => {
    const { ask, sent } = await claudeThat(() => OK);
    const formatFor = async (n) => {
      await ask({ form: { type: "json", schema: { type: "object", properties: { n } } } });
      return sent().output_config?.format.schema;
    };
    assert.deepEqual(await formatFor({ type: "integer", minimum: 1 }), {
      type: "object",
      properties: { n: { type: "integer", description: "{minimum: 1}" } },
      additionalProperties: false,
    });
    for (const open of [{ type: "object" }, {}]) assert.equal(await formatFor(open), undefined);
  });

  it("are asked in words when they refuse the schema", async () => {
    const { ask } = await claudeThat((body) =>
      body.output_config ? refusal(400, "'m' does not support output format.") : OK,
    );
    assert.match((await ask({ form: { type: "choice", choices: ["ok"] } })).notes[0], /in words only/);
  });

  it("give no calls from a reply that is cut, refused or malformed", async () => {
    const ending = async (...stop) => (await claudeThat(() => reply(THOUGHT_AND_CALL, ...stop))).ask();
    for (const reason of ["max_tokens", "model_context_window_exceeded"]) {
      const { calls, isCut } = await ending(reason);
      assert.deepEqual([calls, isCut], [undefined, true]);
    }
    assert.match(
      (await failureOf(ending("refusal", { stop_details: { explanation: "No." } }))).message,
      /refused: No\./,
    );
    assert.equal((await failureOf(ending("schema_enforcement_failed"))).cause, "parse_error");
  });
});
