import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { startServer } from "../support/servers.ts";
import { execute, openNewFile, replace, run } from "./helpers.ts";

const workflow = (name, steps) => `kind: Workflow\nmetadata: { name: ${name} }\nspec:\n  steps:${steps}\n`;

describe("runs of one workflow", () => {
  it("continue a conversation, until a new one is started", async () => {
    const document = await openNewFile(
      "counts.agent.yaml",
      workflow("counts", '\n    - { id: count, kind: Response, response: "Earlier: {{ history | json }}" }'),
    );
    await run(document, "apples");
    assert.match((await run(document, "pears")).output, /apples/);
    await execute("agentGraph.newConversation", document.uri);
    assert.doesNotMatch((await run(document, "plums")).output, /apples/);
  });

  it("use a prompt file's unsaved text", async () => {
    const server = await startModelServer(({ messages }) => messages[0].content);
    try {
      const prompt = await openNewFile("tone.md", "Be formal.");
      const steps = `
    - id: talk
      kind: AutonomousAgent
      agent: { model: echo, steering: Talk., steering_files: [tone.md] }
---
kind: AgentModel
metadata: { name: echo }
spec: { provider: litellm, model: small, api_base: "${server.url}" }`;
      const document = await openNewFile("toned.agent.yaml", workflow("toned", steps));
      await replace(prompt, "formal", "playful");
      assert.match((await run(document, "Hi")).output, /Be playful/);
    } finally {
      await execute("workbench.action.revertAndCloseActiveEditor");
      await server.close();
    }
  });
});

describe("a question that expires", () => {
  it("takes its rejected route without anyone's doing", async () => {
    const server = await startServer(() => ({ body: {} }));
    try {
      const steps = `
    - id: ask
      kind: HumanInTheLoop
      human: { message: "Go on?", timeout: 1 }
      routes: { approved: END, rejected: tell }
    - { id: tell, kind: APICall, http: { url: "${server.url}/expired" } }`;
      const document = await openNewFile("expires.agent.yaml", workflow("expires", steps));
      assert.equal((await run(document, "")).status, "waiting");
      await eventually(() => assert.equal(server.requests.length, 1));
    } finally {
      await server.close();
    }
  });
});
