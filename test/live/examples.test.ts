import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { document, project, workflow } from "../support/project.ts";

const { LIVE_MODEL_PROVIDER, LIVE_MODEL_NAME, LIVE_MODEL_URL } = process.env;
const model = (name = LIVE_MODEL_NAME) =>
  document(
    "AgentModel",
    "default",
    `provider: ${LIVE_MODEL_PROVIDER}\nmodel: ${name}\napi_base: ${LIVE_MODEL_URL}\ntemperature: 0\nmax_tokens: 200`,
  );

// The model is tiny, so these assert the shape of what it says, not its judgement.
describe("on a real model", () => {
  function examples() {
    const folder = project({ "model.yaml": model() });
    cpSync("examples", folder.root, { recursive: true, filter: (path) => !/\.agentgraph|\.env$/.test(path) });
    return folder;
  }

  it("the approval example chooses a route, drafts a reply and waits", async () => {
    const folder = examples();
    let { json } = await folder.cli(
      "run",
      "approval.agent.yaml",
      "--input",
      "Please refund order 42",
      "--json",
    );
    assert.match(json.steps[0].signal, /^(refund|question)$/);
    if (json.status === "waiting") ({ json } = await folder.cli("approve", json.approvals[0].id, "--json"));
    console.log(`      ${JSON.stringify(json.output)}`);
    assert.deepEqual([json.status, json.mock], ["completed", false]);
    assert.ok(json.output.length > 0 && json.usage.output_tokens > 0);
  });

  it("the examples pass their tests", async () => {
    const { json } = await examples().cli(
      "test",
      "approval.agent.yaml",
      "reviewers.agent.yaml",
      "tickets.agent.yaml",
      "--json",
      "--concurrency",
      "1",
    );
    assert.deepEqual(
      json.cases.filter(({ status, mock }) => status !== "passed" || mock),
      [],
    );
    assert.equal(json.passed, 8);
  });

  it("a reply arrives in pieces that add up to it", async () => {
    const folder = project(
      workflow("- { id: a, agent: { prompt: Name three colours., max_tokens: 30 } }") + model(),
    );
    const { output } = await folder.run("");
    const pieces = folder.events.filter(({ type }) => type === "text.delta").map(({ text }) => text);
    assert.ok(pieces.length > 1);
    assert.equal(pieces.join(""), output);
  });

  it("an unknown model is explained", async () => {
    const { error } = await project(workflow("- { id: a, agent: {} }") + model("no-such-model")).run("hi");
    assert.equal(error.code, "resource_denied");
    assert.match(error.message, /no-such-model/);
  });
});
