import assert from "node:assert/strict";
import { document, pathOf, project, workflow } from "../support/project.ts";

const { LIVE_MODEL_PROVIDER, LIVE_MODEL_NAME, LIVE_MODEL_URL, LIVE_PROXY_URL, LIVE_PROXY_KEY } = process.env;

// The model is too small to choose a tool, so it is given the call to copy. The server's parsing, the wire and the loop are real.
const STEPS = `
  - id: agent
    kind: AutonomousAgent
    agent:
      steering: Reply with JSON only.
      prompt: "{{ input }}"
      max_iterations: 2
      tools: [{ ref: weather, parameters: { required: [city], properties: { city: { type: string } } } }]
    routes: { default: END, max_iterations: END }
  - { id: weather, kind: Template, description: Gives a city's weather., template: "It is sunny in {{ city }}." }`;

for (const [title, url, spec] of [
  ["the model server", LIVE_MODEL_URL, `provider: ${LIVE_MODEL_PROVIDER}`],
  ["a LiteLLM proxy", LIVE_PROXY_URL, "provider: litellm\napi_key: ${KEY}"],
]) {
  (url ? describe : describe.skip)(`through ${title}`, () => {
    it("a real model's tool call is made, and its result sent back", async () => {
      const model = document(
        "AgentModel",
        "default",
        `${spec}\nmodel: ${LIVE_MODEL_NAME}\napi_base: ${url}\ntemperature: 0\nmax_tokens: 60`,
      );
      const folder = project(workflow(STEPS) + model, { KEY: LIVE_PROXY_KEY });
      const result = await folder.run('{"name": "weather", "arguments": {"city": "Oslo"}}');
      const turns = folder.events.filter(({ type }) => type === "call.finished");
      assert.match(pathOf(result), / weather/, JSON.stringify(turns));
      assert.equal(
        folder.events.find(({ type, step }) => type === "step.finished" && step === "weather").result,
        "It is sunny in Oslo.",
      );
      assert.deepEqual(
        turns.map(({ error, usage }) => [error, usage.total_tokens > 0]),
        [
          [undefined, true],
          [undefined, true],
        ],
      );
    });
  });
}
