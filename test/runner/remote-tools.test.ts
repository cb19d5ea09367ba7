import assert from "node:assert/strict";
import { startAgent } from "../support/a2a-server.ts";
import { eventually } from "../support/eventually.ts";
import { EVERYTHING } from "../support/mcp-servers.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import { assertEnds, grandchildIn, WRAPPER } from "../support/wrapper.ts";

const BOX = document(
  "Connection",
  "box",
  `type: mcp\ncommand: ${JSON.stringify(process.execPath)}\nargs: ${JSON.stringify(["wrapper.cjs", EVERYTHING])}`,
);

/** An agent whose model makes one call, and then answers with what it got. */
async function calling(tool, name, args, connection = BOX) {
  const model = await kept(
    startModelServer(({ messages }) =>
      messages.at(-1).role === "tool" ? messages.at(-1).content : { calls: [{ name, args }] },
    ),
  );
  const main =
    workflow(`- { id: a, kind: AutonomousAgent, agent: { steering: Help., tools: [${tool}] } }`) +
    modelAt(model) +
    connection;
  return { model, ...project({ "main.agent.yaml": main, "wrapper.cjs": WRAPPER }) };
}

describe("an agent's remote tools", () => {
  it("are the allowed ones of an MCP server, which is stopped during an approval and started again after it", async () => {
    const folder = await calling("{ mcp: box, allow: [get-sum, echo], approval: true }", "get-sum", {
      a: 2,
      b: 3,
    });
    const { approvals } = await folder.run("");
    assert.deepEqual(folder.model.requests[0].json.tools.map((tool) => tool.function.name).sort(), [
      "echo",
      "get-sum",
    ]);
    await assertEnds(await grandchildIn(folder.root));
    assert.match(
      (await (await folder.runs()).decide(approvals[0].id, "approved", "", { b: 5 })).output,
      /2 and 5 is 7/,
    );
  });

  it("leave no process when the run is cancelled in the middle of a call", async () => {
    const folder = await calling("{ mcp: box }", "trigger-long-running-operation", {
      duration: 600,
      steps: 2,
    });
    const running = folder.run("", { allowSideEffects: true });
    await eventually(() =>
      assert.ok(
        folder.events.some(({ type, step }) => type === "call.started" && step.startsWith("trigger")),
      ),
    );
    await (await folder.runs()).cancel(folder.events[0].runId);
    assert.equal((await running).status, "cancelled");
    await assertEnds(await grandchildIn(folder.root));
  });

  it("include an A2A agent, which counts as a write", async () => {
    const remote = await kept(
      startAgent((task, message) => task.reply({ text: `Booked: ${message.parts[0].text}` })),
    );
    const desk = document("Connection", "desk", `type: a2a\nurl: ${remote.url}`);
    const folder = await calling("{ a2a: desk }", "desk", { message: "a seat" }, desk);
    assert.equal((await folder.run("")).error.code, "side_effects_not_approved");
    assert.equal((await folder.run("", { allowSideEffects: true })).output, "Booked: a seat");
  });

  it("fetch a private address only where it is allowed by name", async () => {
    const page = await kept(startServer(() => ({ body: "inside" })));
    const fetching = async (more) =>
      (await (await calling(`{ builtin: fetch_url, ${more} }`, "fetch_url", { url: page.url }, "")).run(""))
        .output;
    assert.doesNotMatch(await fetching(""), /inside/);
    assert.equal(page.requests.length, 0);
    assert.match(await fetching("allow: [127.0.0.1]"), /inside/);
  });
});
