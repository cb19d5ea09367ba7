import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { execaNode } from "execa";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { startServer } from "../support/servers.ts";
import { button, openWorkbench, runStatus, send, stepWith } from "./workbench.ts";

const KEY = "a-dummy-key-0123456789";

describe("running and testing a workflow", () => {
  let editor, page, graph, trace, model, shop;
  let isShopStuck = false;
  let nextCall = Promise.withResolvers();

  /** The model's next reply, which the test writes piece by piece. */
  async function modelStream() {
    const stream = await nextCall.promise;
    nextCall = Promise.withResolvers();
    return stream;
  }
  const shown = (text) => trace.locator(".details pre", { hasText: text }).last();
  const row = (step) => trace.getByRole("row").filter({ hasText: step });
  const glyph = (state) => page.locator(`.testing-run-glyph.codicon-testing-${state}-icon`);

  async function cli(...args) {
    const main = join(import.meta.dirname, "../../cli/main.ts");
    return JSON.parse(
      (await execaNode(main, [...args, "--json"], { cwd: editor.folder, nodeOptions: [] })).stdout,
    );
  }

  async function killRunnerAndResume() {
    const store = new DatabaseSync(join(editor.folder, ".agentgraph", "runs.db"), { readOnly: true });
    const { owner } = store.prepare("SELECT owner FROM runs WHERE owner IS NOT NULL").get();
    store.close();
    process.kill(Number.parseInt(owner), "SIGKILL");
    await editor.notification("runner ended unexpectedly").waitFor();
    await editor.command("Notifications: Clear All Notifications");
    await button(trace, "Resume").click();
  }

  before(async () => {
    model = await startModelServer((_body, stream) => nextCall.resolve(stream));
    shop = await startServer(() => (isShopStuck ? new Promise(() => {}) : { body: { placed: true } }));
    editor = await openWorkbench({
      file: "refunds.agent.yaml",
      settings: { "terminal.integrated.gpuAcceleration": "off" },
      env: { MODEL_URL: model.url, SHOP_URL: shop.url },
    });
    page = editor.page;
    await editor.lens("Show Graph").click();
    graph = await editor.view("graph");
  });
  after(() => Promise.all([editor?.close(), model?.close(), shop?.close()]));

  describe("on the mock model", () => {
    it("asks for the input, lights up the path, and stops at the approval", async () => {
      trace = await editor.run("refunds", "Order <b>42</b>");
      await trace.locator(".approval", { hasText: "Grant this? Order <b>42</b>" }).waitFor();
      await stepWith(graph, "classify", "completed").waitFor();
      await stepWith(graph, "review", "waiting").waitFor();
      await stepWith(graph, "faq", "skipped").waitFor();
      assert.deepEqual(await graph.locator('.route[data-taken="true"] text').allTextContents(), ["refund"]);
    });

    it("labels the run in the graph, the trace and the status bar", async () => {
      await graph.getByText("mock model").waitFor();
      await trace.getByText("mock model").waitFor();
      await editor.statusBar("Approval needed: refunds (mock model)").waitFor();
    });

    it("still has the approval after a reload, and goes on when it is approved", async () => {
      await editor.reload();
      await editor.statusBar("Approval needed").click();
      [graph, trace] = [await editor.view("graph"), await editor.view("trace")];
      await stepWith(graph, "review", "waiting").waitFor();
      await button(trace, "Approve").click();
      await runStatus(trace, "Completed").waitFor();
      await shown("Confirm: Order <b>42</b>").waitFor();
      await stepWith(graph, "answer", "completed").waitFor();
    });

    it("traces each step's status, time, tokens, input and output", async () => {
      assert.match(await row("classify").innerText(), /Completed → refund\s+[\d.]+ m?s\s+\d+/);
      await row("classify").click();
      await shown("Refund or question? Order <b>42</b>").waitFor();
      await trace
        .locator(".value", { hasText: /^Output/ })
        .getByText("refund")
        .waitFor();
    });

    it("clears the finished run's path from the graph", async () => {
      await button(graph, "Clear the Run's Path").click();
      await stepWith(graph, "answer", "completed").waitFor({ state: "detached" });
    });

    it("writes the trace to the output channel too", async () => {
      await editor.showOutput();
      await editor.outputLine(/✓\sanswer\s\(Agent\)\s+completed.*tokens.*mock\smodel/).waitFor();
      await editor.outputLine(/out:.*Confirm:/).waitFor();
    });

    it("offers the last input again, and passes on a rejection's comment", async () => {
      const chat = await editor.playground("refunds");
      assert.equal(await chat.getByLabel("Message").inputValue(), "Order <b>42</b>");
      await editor.traceOf(await send(chat));
      await trace.locator(".approval input").fill("Too late.");
      await button(trace, "Reject").click();
      await shown("Sorry, no. Too late.").waitFor();
    });

    it("follows an approval that the command line decides", async () => {
      await editor.run("refunds", "Order 7");
      await runStatus(trace, "Waiting").waitFor();
      const [{ run_id }] = await cli("runs");
      const { id } = (await cli("trace", run_id)).find(({ type }) => type === "approval.requested");
      await cli("approve", id);
      await shown("Confirm: Order 7").waitFor();
      assert.equal(await trace.locator(".approval").count(), 0);
    });

    it("asks in a notification when the panel is closed, and says when an answer comes too late", async () => {
      await editor.run("refunds", "[Order 8](command:agentGraph.stop)");
      await runStatus(trace, "Waiting").waitFor();
      await editor.command("View: Toggle Panel Visibility");
      await editor.command("View: Show Explorer");
      await editor.reload();
      const question = editor.notification("needs your approval");
      await question.waitFor();
      assert.equal(await question.locator(".notification-list-item-message a").count(), 0);

      await cli("cancel", (await cli("runs"))[0].run_id);
      await button(question, "Approve").click();
      await editor.notification("This run has already ended").waitFor();
      await editor.command("Notifications: Clear All Notifications");
      [graph, trace] = [await editor.view("graph"), await editor.view("trace")];
      await runStatus(trace, "Stopped").waitFor();
    });
  });

  describe("on a model server", () => {
    before(() => editor.openFile("chat.agent.yaml"));

    it("says that the key is missing, and links to its line", async () => {
      await editor.run("chat", "Hello");
      const failure = trace.locator(".failure", { hasText: "CHAT_KEY" });
      await failure.getByRole("button", { name: /^chat\.agent\.yaml:\d+$/ }).click();
      await editor.cursorOnLine("9|1[0-5]");
      await stepWith(graph, "reply", "failed").waitFor();
      assert.doesNotMatch(await failure.innerText(), /\.js:\d/);
    });

    it("takes the key from Set Secret, streams the reply, and masks the key in it", async () => {
      await editor.command("Agent Graph: Set Secret...");
      await editor.answer("Set Secret", "CHAT_KEY");
      await editor.answer("Value of CHAT_KEY", KEY);
      await editor.statusBar("CHAT_KEY stored").waitFor();

      await editor.run("chat", "Hello");
      const stream = await modelStream();
      assert.equal(model.requests.at(-1).headers.authorization, `Bearer ${KEY}`);
      stream.write("The first words. ");
      await shown("The first words").waitFor();
      await stepWith(graph, "reply", "running").waitFor();
      stream.write(`Your key is ${KEY}. The last words.`);
      stream.end();
      await runStatus(trace, "Completed").waitFor();
      assert.ok(!(await shown("The last words").innerText()).includes(KEY));
      assert.equal(await trace.getByText("mock model").count(), 0);
    });

    it("keeps up with a fast stream, and Stop ends its request", async () => {
      await editor.run("chat", "Talk");
      const stream = await modelStream();
      for (let word = 0; word <= 20_000; word++) stream.write(`word${word}. `);
      await shown("word20000").waitFor();
      await editor.lens("Stop").click();
      await model.requests.at(-1).closed;
      await runStatus(trace, "Stopped").waitFor();
      await row("reply").getByText("Cut short").waitFor();
      await stepWith(graph, "reply", "cut-short").waitFor();
    });

    it("says when the runner dies, and resumes the run in a new one", async () => {
      await editor.run("chat", "Again");
      await modelStream();
      await runStatus(trace, "Running").waitFor();
      await killRunnerAndResume();
      const stream = await modelStream();
      stream.write("Back again");
      stream.end();
      await runStatus(trace, "Completed").waitFor();
      await shown("Back again").waitFor();
    });
  });

  describe("with an input schema and a step that writes", () => {
    async function order({ consent }) {
      const chat = await editor.playground("order");
      await chat.getByLabel("quantity").fill("3");
      await chat.getByLabel("size").selectOption("large");
      if (consent !== (await chat.getByRole("switch").isChecked())) await chat.getByRole("switch").click();
      await chat
        .getByText(consent ? 'Real changes are made by "place".' : 'A change by "place" fails the run.')
        .waitFor();
      await editor.traceOf(await send(chat));
    }
    before(() => editor.openFile("order.agent.yaml"));

    it("makes no call without consent", async () => {
      await order({ consent: false });
      await trace.locator(".failure", { hasText: "side_effects_not_approved" }).waitFor();
      assert.equal(shop.requests.length, 0);
    });

    it("sends the typed fields with it", async () => {
      await order({ consent: true });
      await shown("placed").waitFor();
      assert.deepEqual(JSON.parse(shop.requests[0].body), { quantity: 3, size: "large" });
    });

    it("asks before it repeats a write whose outcome is unknown", async () => {
      isShopStuck = true;
      await order({ consent: true });
      await eventually(() => assert.equal(shop.requests.length, 2));
      await runStatus(trace, "Running").waitFor();
      isShopStuck = false;
      await killRunnerAndResume();
      await trace.locator('.approval[data-kind="repeat"]').waitFor();
      assert.equal(shop.requests.length, 2);
      await button(trace, "Send Again").click();
      await shown("placed").waitFor();
      assert.equal(shop.requests.length, 3);
    });

    it("shows an earlier run again", async () => {
      await editor.command("Agent Graph: Show Earlier Run...");
      await editor.quickInput.locator(".monaco-list-row", { hasText: "Failed" }).first().click();
      await trace.locator(".failure", { hasText: "side_effects_not_approved" }).waitFor();
    });
  });

  describe("test cases", () => {
    const treeRow = (label) => page.locator(".test-explorer .monaco-list-row", { hasText: label });

    it("run from the gutter", async () => {
      await editor.openFile("cases.agent.yaml");
      await eventually(async () => assert.equal(await page.locator(".testing-run-glyph").count(), 3));
      // The lenses push the lines down when they come.
      await editor.lens("Evaluate").waitFor();
      await editor.clickGutter("id: granted");
      await glyph("passed").first().waitFor();
    });

    it("show expected against actual at the assertion's line", async () => {
      await editor.clickGutter("id: fails-on-purpose");
      await glyph("failed").first().waitFor();
      await editor.command("Test: Peek Output");
      const diff = page.locator(".test-output-peek .monaco-diff-editor");
      await diff.locator(".original .view-line", { hasText: "Of course!" }).waitFor();
      await diff.locator(".modified .view-line", { hasText: "Sorry, no." }).waitFor();
      await editor.cursorOnLine("14");
      await page.keyboard.press("Escape");
    });

    it("put their trace in the test output", async () => {
      await editor.command("Test: Show Output");
      await page.locator(".part.panel .xterm-rows", { hasText: /mocked\sby\sthe\stest/ }).waitFor();
    });

    it("are all in the Test Explorer, where a run can be cancelled", async () => {
      await editor.command("Testing: Focus on Test Explorer View");
      await treeRow("refund-cases").waitFor();
      await treeRow("chat-cases").hover();
      await button(treeRow("chat-cases"), "Run Test").click();
      await modelStream();
      await editor.command("Test: Cancel Test Run");
      await model.requests.at(-1).closed;
    });

    it("make real changes only under the profile for that", async () => {
      const before = shop.requests.length;
      await treeRow("order-cases").hover();
      await button(treeRow("order-cases"), "Run Test").click();
      await treeRow("order-cases").locator(".codicon-testing-failed-icon").waitFor();
      assert.equal(shop.requests.length, before);
      await treeRow("order-cases").click({ button: "right" });
      await page.getByRole("menuitem", { name: "Execute Using Profile" }).hover();
      await page.keyboard.press("Enter");
      await editor.quickInput.getByText("Run with Side Effects").click();
      await treeRow("order-cases").locator(".codicon-testing-passed-icon").waitFor();
      assert.equal(shop.requests.length, before + 1);
    });
  });
});
