import assert from "node:assert/strict";
import { answered, chatWith, events, failureOf, refusal, user, WEATHER } from "../support/chat.ts";
import { kept } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const usageMetadata = {
  promptTokenCount: 10,
  cachedContentTokenCount: 4,
  candidatesTokenCount: 5,
  thoughtsTokenCount: 30,
};
const reply = (parts, finishReason = "STOP") =>
  events(...parts.map((part) => ({ candidates: [{ content: { role: "model", parts: [part] } }] })), {
    candidates: [{ finishReason }],
    usageMetadata,
  });

const OK = reply([{ text: "Hm.", thought: true }, { text: "ok" }]);
const CALLS = [
  { functionCall: { name: "weather", args: { city: "Oslo" } }, thoughtSignature: "c2lnbmVk" },
  { functionCall: { name: "weather", args: { city: "Rome" } } },
];

async function geminiThat(answer) {
  const server = await kept(startServer(({ body }) => answer(JSON.parse(body))));
  return {
    ask: (request, more) =>
      chatWith({ provider: "gemini", api_base: `${server.url}/v1beta`, ...more }, request),
    requests: server.requests,
    sent: () => JSON.parse(server.requests.at(-1).body),
  };
}

describe("Gemini's models", () => {
  it("get only what was written, and count thoughts as output without showing them", async () => {
    const { ask, sent, requests } = await geminiThat(() => OK);
    const { text, tokens } = await ask({ sampling: { top_p: 0.5, max_tokens: 9 } });
    assert.deepEqual([text, tokens], ["ok", { input: 10, output: 35, cacheRead: 4 }]);
    assert.deepEqual(sent().generationConfig, { topP: 0.5, maxOutputTokens: 9 });
    assert.equal(requests[0].url, "/v1beta/models/m:streamGenerateContent?alt=sse");
  });

  it("get their calls back as they made them, and another model's with a stand-in signature", async () => {
    const { ask, sent } = await geminiThat(() => reply(CALLS));
    const first = await ask({ tools: [WEATHER] });
    assert.deepEqual(
      first.calls.map(({ id }) => id),
      ["call00001", "call00002"],
    );
    const messages = [user("hi"), ...answered(first)];
    await ask({ messages });
    const response = { functionResponse: { name: "weather", response: { output: "sunny" } } };
    assert.deepEqual(sent().contents.slice(1), [
      { role: "model", parts: CALLS },
      { role: "user", parts: [response, response] },
    ]);
    await ask({ messages }, { model: "other" });
    assert.deepEqual(
      sent().contents[1].parts.map((part) => part.thoughtSignature),
      ["skip_thought_signature_validator", undefined],
    );
  });

  it("get a level of reasoning, or a budget if they take no level", async () => {
    const { ask, sent } = await geminiThat(({ generationConfig }) =>
      generationConfig.thinkingConfig.thinkingLevel === "LOW"
        ? refusal(400, "Thinking level is not supported for this model.")
        : OK,
    );
    for (const [reasoning, config] of [
      ["high", { thinkingLevel: "HIGH" }],
      ["off", { thinkingBudget: 0 }],
      ["low", { thinkingBudget: 2048 }],
    ]) {
      await ask({ sampling: { reasoning } });
      assert.deepEqual(sent().generationConfig.thinkingConfig, config);
    }
  });

  it("get a schema, unless they have tools or refuse it", async () => {
    const { ask, sent } = await geminiThat((body) =>
      JSON.stringify(body).includes("pattern") ? refusal(400, "Invalid response_json_schema") : OK,
    );
    const form = { type: "json", schema: WEATHER.parameters };
    await ask({ form });
    assert.deepEqual(sent().generationConfig, {
      responseMimeType: "application/json",
      responseJsonSchema: form.schema,
    });
    await ask({ form, tools: [WEATHER] });
    assert.deepEqual(sent().generationConfig, {});
    await ask({ form: { type: "json", schema: { properties: { a: { pattern: "x" } } } } });
    assert.deepEqual(sent().generationConfig, { responseMimeType: "application/json" });
  });

  it("give no calls from a reply that is cut, filtered or malformed", async () => {
    const ending = async (reason) => (await geminiThat(() => reply(CALLS, reason))).ask();
    const { calls, isCut } = await ending("MAX_TOKENS");
    assert.deepEqual([calls, isCut], [undefined, true]);
    assert.match((await failureOf(ending("SAFETY"))).message, /refused.*SAFETY/);
    assert.equal((await failureOf(ending("MALFORMED_FUNCTION_CALL"))).cause, "parse_error");
    const blocked = await geminiThat(() => events({ promptFeedback: { blockReason: "OTHER" } }));
    assert.match((await failureOf(blocked.ask())).message, /refused.*OTHER/);
  });

  it("say in the body how long to wait, and with a 400 that a key is wrong", async () => {
    const error = {
      message: "You exceeded your current quota. Please retry in 12s.",
      details: [{ retryDelay: "12s" }],
    };
    const limited = await failureOf((await geminiThat(() => ({ status: 429, body: { error } }))).ask());
    assert.deepEqual([limited.cause, limited.retry_after_ms], ["rate_limit", 12_000]);
    assert.doesNotMatch(limited.message, /will not help/);
    const denied = await failureOf((await geminiThat(() => refusal(400, "API key not valid."))).ask());
    assert.deepEqual([denied.code, denied.file], ["resource_denied", "model.yaml"]);
  });
});
