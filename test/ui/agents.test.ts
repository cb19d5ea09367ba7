import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { button, openWorkbench, runStatus, step, stepWith } from "./workbench.ts";

const KEY = "a-dummy-key-for-the-agent";

describe("agents, nested runs and questions", () => {
  let editor, page, graph, trace, model;
  const replies = [];

  /** Gives the model's next turn once it has been asked for, and returns what it was last told. */
  async function modelSays(reply) {
    await modelIsAsked();
    const told = model.requests.at(-1).json.messages.at(-1).content;
    replies.shift()(reply);
    return told;
  }
  const modelIsAsked = () => eventually(() => assert.equal(replies.length, 1));
  const call = (name, args) => ({ calls: [{ name, args }] });
  const shown = (text) => trace.locator(".details pre", { hasText: text }).last();
  const row = (text) => trace.getByRole("row").filter({ hasText: text });
  const question = (kind) => trace.locator(`.approval[data-kind="${kind}"]`);

  before(async () => {
    model = await startModelServer(() => new Promise((reply) => replies.push(reply)));
    editor = await openWorkbench({ file: "agent.agent.yaml", env: { MODEL_URL: model.url } });
    page = editor.page;
    await editor.lens("Show Graph").click();
    graph = await editor.view("graph");
  });
  after(() => Promise.all([editor?.close(), model?.close()]));

  describe("an agent with tools", () => {
    it("has its tools, its note and its supervisor beside the flow", async () => {
      await step(graph, "why").getByText("<b>always</b>").waitFor();
      await eventually(async () => assert.equal(await graph.locator('.route[data-type="tool"]').count(), 4));
      await step(graph, "#supervisor").click();
      await editor.cursorOnLine("4");
      await step(graph, "work#builtin:ask_person").click();
      await editor.cursorOnLine("20");
    });

    it("has a call edited, which keeps the real value of a masked argument", async () => {
      trace = await editor.run("agent", "Pay the plumber");
      await modelSays({ text: "I will pay.", ...call("pay", { amount: 80, payee: KEY }) });
      assert.notEqual(await question("tool").getByLabel("payee").inputValue(), KEY);
      await question("tool").getByLabel("amount").fill("60");
      await button(trace, "Approve Edited").click();
      await stepWith(graph, "pay", "completed").waitFor();
      const told = await modelSays(call("ask_person", { question: "Tip?", choices: ["yes", "no"] }));
      assert.ok(told.endsWith(`Paid 60, ${KEY.length}`), told);
    });

    it("has its question answered", async () => {
      await stepWith(graph, "work#builtin:ask_person", "waiting").waitFor();
      await question("input").getByLabel("answer").selectOption("no");
      await button(trace, "Answer").click();
      assert.match(await modelSays(call("current_datetime")), /no/);
    });

    it("shows what the supervisor did, and each turn", async () => {
      await modelSays(call("current_datetime"));
      await row("Steered by the supervisor").getByText("You know the time").waitFor();
      await step(graph, "#supervisor").getByText("acted ×1").waitFor();
      await step(graph, "work#builtin:current_datetime").getByText("×2").waitFor();
      await row("AutonomousAgent").click();
      assert.match(
        await trace.locator(".turn").first().innerText(),
        /Turn 1\s+I will pay\.\s+pay \{"amount":80/,
      );
    });

    it("is paused from the panel, and steered out of the pause", async () => {
      await modelIsAsked();
      await button(trace, "Pause").click();
      await editor.statusBar("Pause takes effect").waitFor();
      await modelSays(call("helper", { input: "3" }));
      await question("pause").locator("input").fill("Be brief.");
      await button(question("pause"), "Steer").click();
      await modelIsAsked();
      assert.match(model.requests.at(-1).json.messages.at(-1).content, /Be brief\./);
    });

    it("is steered and aborted from the palette", async () => {
      await editor.command("Agent Graph: Steer Agent...");
      await editor.answer("Steer agent", "Stop soon.");
      await editor.statusBar("Steer takes effect").waitFor();
      await editor.command("Agent Graph: Abort Agent");
      await editor.statusBar("Abort takes effect").waitFor();
      await modelSays(call("current_datetime"));
      await stepWith(graph, "gave_up", "completed").waitFor();
      await row("Stop soon.").waitFor();
    });
  });

  describe("a Map and a Subflow", () => {
    before(() => editor.openFile("batch.agent.yaml"));

    it("have inline steps that follow the cursor and show their problems", async () => {
      await step(graph, "shout").click();
      await editor.cursorOnLine("13");
      await editor.clickEndOf("kind: Template");
      await step(graph, "label").and(graph.locator(".selected")).waitFor();
      await page.keyboard.type("x");
      await step(graph, "label").locator(".problem-badge").waitFor();
      await editor.command("File: Revert File");
      await graph.locator(".problem-bar").waitFor({ state: "detached" });
    });

    it("count the visits of 10,000 items, and light no step for a callee's of the same name", async () => {
      const text = JSON.stringify(Array.from({ length: 10_000 }, (_, index) => index));
      await editor.run("batch", text);
      await shown("10000 in all").waitFor();
      await step(graph, "shout").getByText("×10,000").waitFor();
      await stepWith(graph, "sum", "skipped").waitFor();
    });

    it("are a tree in the trace, of which only the rows in sight exist", async () => {
      // A click into a webview is now and then lost, so each is repeated until its row shows it.
      const choose = (chosen, part = chosen) =>
        eventually(async () => {
          if ((await chosen.getAttribute("aria-selected")) !== "true") await part.click();
          assert.equal(await chosen.getAttribute("aria-selected"), "true");
        });
      await choose(row("10,000 items"), row("10,000 items").locator(".twistie"));
      await choose(row(/item 1\b/));
      await page.keyboard.press("ArrowRight");
      await choose(row("shout"));
      await shown("No. 1!").waitFor();
      assert.ok((await trace.getByRole("row").count()) < 200);
      await page.keyboard.press("End");
      await page.keyboard.press("ArrowUp");
      await page.keyboard.press("Enter");
      await editor.line("in all").waitFor();
    });

    it("open the called workflow from the graph", async () => {
      await editor.openFile("batch.agent.yaml");
      await button(step(graph, "call"), "Open helper (O)").click();
      await graph.getByRole("heading", { name: "helper" }).waitFor();
      await editor.line("in all").waitFor();
    });
  });

  describe("a form", () => {
    before(async () => {
      await editor.text.click();
      await editor.openFile("form.agent.yaml");
    });
    const refusal = (text) => trace.locator(".refusal", { hasText: text }).waitFor();

    it("stays open, with what was typed, until its values fit", async () => {
      trace = await editor.run("form", "");
      await question("approval").getByText("Counts as rejected at").waitFor();
      await button(trace, "Approve").click();
      await refusal("amount: Enter a number.");
      await trace.getByLabel("amount").fill("500");
      await trace.getByLabel("reason").selectOption("broken");
      await button(trace, "Approve").click();
      await refusal("do not fit");
      await trace.getByLabel("amount").fill("41");
      await button(trace, "Approve").click();
      await question("approval").getByText("Pay 42 for broken?").waitFor();
    });

    it("names its approvers, and refuses anyone else", async () => {
      await question("approval").getByText("Only the-treasurer may decide.").waitFor();
      await button(trace, "Reject").click();
      await refusal("and you are");
      await button(trace, "Stop").click();
      await runStatus(trace, "Stopped").waitFor();
    });

    it("cannot be approved from a notification", async () => {
      await editor.run("form", "");
      await trace.getByLabel("amount").waitFor();
      await editor.command("View: Toggle Panel Visibility");
      await editor.command("View: Show Explorer");
      await editor.reload();
      const notification = editor.notification("How much do we grant?");
      await button(notification, "Show Trace").waitFor();
      assert.equal(await button(notification, "Approve").count(), 0);
    });
  });
});
