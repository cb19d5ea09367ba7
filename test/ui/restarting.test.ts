import assert from "node:assert/strict";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execaNode } from "execa";
import { removeFolder, temporaryFolder } from "../../scripts/support/folders.ts";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { startServer } from "../support/servers.ts";
import { assertEnds, isAlive } from "../support/wrapper.ts";
import { button, openWorkbench, runStatus, send } from "./workbench.ts";

/** The model's turns, by the first tool that it is offered. */
const TURNS = {
  find_order: [
    { name: "find_order", args: { order: "7" } },
    { name: "refund", args: { order: "7", amount: 80 } },
    { name: "finish", args: { outcome: "resolved", result: "We have refunded 80." } },
  ],
  get_diff: [{ name: "get_diff" }, { name: "run_checks" }],
};

describe("work that is cut short", () => {
  let folder, editor, model, shop, approvalId, reviewing;
  const refunds = () => shop.requests.filter(({ method }) => method === "POST");
  const open = (file) =>
    openWorkbench({ folder, inPlace: true, file, env: { PATH: process.env.PATH } }, { fileInAddress: true });
  const cli = (...args) =>
    execaNode(join(import.meta.dirname, "../../dist/cli.js"), args, {
      cwd: folder,
      nodeOptions: [],
      reject: false,
    });

  /** Gives the chat, and the ids of the wrapper, the server and the server's child once all are at work. */
  async function startReview() {
    await rm(join(folder, "processes.json"), { force: true });
    const chat = await editor.playground("reviewer");
    await chat.getByLabel("Message").fill("Review pull request 12");
    const turn = await send(chat);
    const ids = await eventually(async () =>
      JSON.parse(await readFile(join(folder, "processes.json"), "utf8")),
    );
    assert.deepEqual(ids.map(isAlive), [true, true, true]);
    return { chat, turn, ids };
  }

  before(async () => {
    model = await startModelServer(({ tools, messages }) => ({
      calls: [TURNS[tools[0].function.name][messages.filter(({ role }) => role === "tool").length]],
    }));
    shop = await startServer(({ method }) => ({ body: method === "GET" ? { total: 80 } : { ok: true } }));
    folder = await temporaryFolder();
    await cli("init", "refund-triage");
    await cp(join(import.meta.dirname, "reviewer"), folder, { recursive: true });
    await writeFile(join(folder, ".env"), `MODEL_URL=${model.url}\nSHOP_URL=${shop.url}\n`);
    editor = await open("reviewer.agent.yaml");
  });
  after(async () => {
    await Promise.all([editor?.close(), model?.close(), shop?.close()]);
    await removeFolder(folder);
  });

  it("leaves no process of an MCP server that npx started, after Cancel", async () => {
    const { chat, turn, ids } = await startReview();
    await button(chat, "Cancel").click();
    await runStatus(await editor.traceOf(turn), "Stopped").waitFor();
    await Promise.all(ids.map(assertEnds));
  });

  it("asks before a large refund", async () => {
    reviewing = (await startReview()).ids;
    await editor.openFile("refund-triage.agent.yaml");
    const chat = await editor.playground("refund-triage");
    await chat.getByLabel("Allow side effects").click();
    await chat.getByText("Real changes").waitFor();
    await chat.getByLabel("Message").fill("Order 7 never came.");
    await send(chat);
    await button(chat, "Approve").waitFor();
    const [{ run_id }] = JSON.parse((await cli("runs", "--json")).stdout);
    const events = JSON.parse((await cli("trace", run_id, "--json")).stdout);
    approvalId = events.find(({ type }) => type === "approval.requested").id;
    assert.equal(refunds().length, 0);
  });

  it("leaves no such process when the editor quits in the middle of a call", async () => {
    await editor.close();
    await Promise.all(reviewing.map(assertEnds));
    editor = await open("refund-triage.agent.yaml");
  });

  it("refunds once when that is approved twice in the restarted editor, and again elsewhere", async () => {
    const notification = editor.notification("wants to call a tool");
    await notification.waitFor();
    await editor.statusBar("Approval needed").click();
    const trace = await editor.view("trace");
    await button(trace, "Approve").waitFor();
    await notification.waitFor({ state: "hidden" });
    await button(trace, "Approve").evaluate((approve) => [approve.click(), approve.click()]);
    await runStatus(trace, "Completed").waitFor();
    const late = await cli("approve", approvalId);
    assert.match(late.stderr, /already/);
    assert.deepEqual(
      refunds().map(({ url, body }) => [url, body]),
      [["/orders/7/refunds", '{"amount":80}']],
    );
  });
});
