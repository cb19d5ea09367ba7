import assert from "node:assert/strict";
import { startAgent } from "../support/a2a-server.ts";
import { calling } from "../support/calling.ts";
import { eventually } from "../support/eventually.ts";
import { EVERYTHING } from "../support/mcp-servers.ts";
import { document, kept } from "../support/project.ts";
import { closedAddress } from "../support/servers.ts";
import { assertEnds, grandchildIn, WRAPPER } from "../support/wrapper.ts";

const BOX = document(
  "Connection",
  "box",
  `type: mcp\ncommand: ${JSON.stringify(process.execPath)}\nargs: ${JSON.stringify(["wrapper.cjs", EVERYTHING])}`,
);

const callingBox = (tool, name, args) => calling(tool, name, args, BOX, { "wrapper.cjs": WRAPPER });
const deskAt = (url) => document("Connection", "desk", `type: a2a\nurl: ${url}`);
const offeredBy = ({ model }) => model.requests[0].json.tools.map((tool) => tool.function);

describe("an agent's remote tools", () => {
  it("are the allowed ones of an MCP server, which is stopped during an approval and started again after it", async () => {
    const folder = await callingBox("{ mcp: box, allow: [get-sum, echo], approval: true }", "get-sum", {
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

  it("need leave for side effects unless the server says that they only read", async () => {
    const echoing = await callingBox("{ mcp: box }", "echo", { message: "hi" });
    assert.equal((await echoing.run("")).output, "Echo: hi");
    assert.deepEqual(offeredBy(echoing).find(({ name }) => name === "echo").parameters.required, ["message"]);
    const toggling = await callingBox("{ mcp: box }", "toggle-simulated-logging", {});
    assert.equal((await toggling.run("")).error.code, "side_effects_not_approved");
  });

  it("suggest the MCP tool that a name under allow is near to", async () => {
    const folder = await callingBox("{ mcp: box, allow: [ehco] }", "echo", {});
    assert.match((await folder.run("")).error.message, /Did you mean "echo"/);
  });

  it("warn whoever approves a write that the run does not allow", async () => {
    const folder = await calling(
      "{ a2a: far, description: Books., approval: true }",
      "far",
      { message: "x" },
      document("Connection", "far", `type: a2a\nurl: ${await closedAddress()}`),
    );
    const asked = async (allowSideEffects) =>
      (await folder.run("", { allowSideEffects })).approvals[0].message;
    assert.match(await asked(false), /\? This run does not allow side effects/);
    assert.match(await asked(true), /\?$/);
  });

  it("leave no process when the run is cancelled in the middle of a call", async () => {
    const folder = await callingBox("{ mcp: box }", "trigger-long-running-operation", {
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
    const folder = await calling("{ a2a: desk }", "desk", { message: "a seat" }, deskAt(remote.url));
    assert.equal((await folder.run("")).error.code, "side_effects_not_approved");
    assert.equal((await folder.run("", { allowSideEffects: true })).output, "Booked: a seat");
    assert.match(offeredBy(folder)[0].description, /Travel desk.*Plans trips.*Booking: Books a seat/s);
  });

  it("are described by the author without connecting", async () => {
    const folder = await calling(
      "{ a2a: desk, description: Mine }",
      "desk",
      {},
      deskAt(await closedAddress()),
    );
    assert.equal((await folder.run("")).status, "completed");
    assert.equal(offeredBy(folder)[0].description, "Mine");
  });
});
