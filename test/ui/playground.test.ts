import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { button, openWorkbench, runStatus, send, seriousFindings } from "./workbench.ts";

describe("the playground", () => {
  let editor, page, chat, model;
  let nextCall = Promise.withResolvers();

  async function modelStream() {
    const stream = await nextCall.promise;
    nextCall = Promise.withResolvers();
    return stream;
  }
  const message = () => chat.getByLabel("Message");
  const lastTurn = () => chat.getByRole("article").last();
  const lastPrompt = () => JSON.stringify(model.requests.at(-1).json.messages);

  async function say(text, reply) {
    await message().fill(text);
    const turn = await send(chat);
    const stream = await modelStream();
    stream.write(reply);
    stream.end();
    await runStatus(turn, "Completed").waitFor();
    return turn;
  }

  /** The editor draws it after the line, from a style sheet. */
  const resultAfter = (content) =>
    editor
      .line(content)
      .locator("span")
      .evaluateAll((spans) =>
        spans
          .map((span) => getComputedStyle(span, "::after").content)
          .filter((text) => text !== "none")
          .join(""),
      );
  const hasResult = (content, pattern) =>
    eventually(async () => assert.match(await resultAfter(content), pattern));

  before(async () => {
    model = await startModelServer((_body, stream) => nextCall.resolve(stream));
    editor = await openWorkbench({ file: "talk.agent.yaml", env: { MODEL_URL: model.url } });
    page = editor.page;
    chat = await editor.playground("talk");
  });
  after(() => Promise.all([editor?.close(), model?.close()]));

  it("sends a message from the keyboard, and streams the reply as Markdown", async () => {
    await page.keyboard.type("I am Ada.");
    await page.keyboard.press("Shift+Enter");
    await page.keyboard.type("Hello");
    await page.keyboard.press("Enter");
    const stream = await modelStream();
    assert.match(lastPrompt(), /I am Ada\.\\nHello/);
    stream.write("Hello, **Ada**. Here is more. ");
    await lastTurn().locator("strong", { hasText: "Ada" }).waitFor();
    await runStatus(lastTurn(), "Running reply").waitFor();
    stream.end();
    await lastTurn().getByText("15 tokens").waitFor();
    assert.equal(await message().inputValue(), "");
  });

  it("continues the conversation, and shows a reply's HTML, images and commands as text", async () => {
    const turn = await say(
      "Again",
      `<img src=x> <b>raw</b> ![cat](${model.url}/cat.png) [stop](command:agentGraph.stop)\n\n| a |\n|--:|\n| 1 |`,
    );
    assert.match(lastPrompt(), /I am Ada/);
    await turn.getByText("<b>raw</b>").waitFor();
    assert.deepEqual(await turn.locator(".markdown :is(a, b, img)").allTextContents(), ["Image: cat"]);
    assert.equal(model.requests.length, 2);
    assert.deepEqual(editor.pageErrors, []);
  });

  it("links a reply to its trace, with the prompt as sent and a timeline", async () => {
    const trace = await editor.traceOf(lastTurn());
    await trace.getByRole("gridcell", { name: /^From .* to / }).click();
    await trace.locator(".value", { hasText: "Prompt (assistant)" }).getByText("**Ada**").waitFor();
    await trace.getByText("15 tokens (10 in, 5 out)").waitFor();
  });

  it("keeps a draft while hidden, and the conversation over a reload", async () => {
    await message().fill("A draft");
    await editor.command("View: Show Explorer");
    chat = await editor.playground("talk");
    assert.equal(await message().inputValue(), "A draft");
    await editor.reload();
    chat = await editor.playground("talk");
    await chat.getByText("<b>raw</b>").waitFor();
    await say("Still there?", "Yes.");
    assert.match(lastPrompt(), /I am Ada/);
  });

  it("keeps up with a fast stream, which Cancel ends", async () => {
    await message().fill("Talk");
    const turn = await send(chat);
    const stream = await modelStream();
    for (let word = 0; word <= 5000; word++) stream.write(`word${word}. `);
    await turn.getByText("word5000").waitFor();
    await button(chat, "Cancel").click();
    await model.requests.at(-1).closed;
    await runStatus(turn, "Stopped").waitFor();
  });

  it("forgets it all in a new conversation", async () => {
    await page.getByRole("button", { name: "New Conversation" }).click();
    await chat.getByText("It remembers this conversation.").waitFor();
    await say("Who am I?", "No idea.");
    assert.doesNotMatch(lastPrompt(), /Ada/);
  });

  it("reopens the conversation of an earlier run, and continues it", async () => {
    await page.getByRole("button", { name: "Reopen Earlier Conversation" }).click();
    await editor.quickInput.locator(".monaco-list-row").nth(2).click();
    await chat.getByText("<b>raw</b>").waitFor();
    assert.equal(await chat.getByRole("article").count(), 4);
    await say("And now?", "Ada.");
    assert.match(lastPrompt(), /I am Ada/);
    assert.doesNotMatch(lastPrompt(), /Who am I/);
  });

  it("attaches a file", async () => {
    writeFileSync(join(editor.folder, "letter.txt"), "Dear heron");
    await editor.openFile("reader.agent.yaml");
    chat = await editor.playground("reader");
    await button(chat, "Attach Files").click();
    await editor.quickInput.getByText("letter.txt").click();
    await button(chat, "Remove letter.txt").waitFor();
    await (await send(chat)).getByText("Dear heron").waitFor();
  });

  it("builds a form from the input's schema, and names the field that is wrong", async () => {
    await editor.openFile("order.agent.yaml");
    chat = await editor.playground("order");
    await page.keyboard.type("many");
    await page.keyboard.press("Enter");
    await chat.getByText("quantity: Enter a whole number.").waitFor();
    assert.equal(await chat.getByLabel("quantity").inputValue(), "many");
    assert.equal(await chat.getByRole("switch").isChecked(), false);
    assert.deepEqual(await seriousFindings(chat), []);
  });

  it("runs up to the step at the cursor", async () => {
    await editor.openFile("refunds.agent.yaml");
    await editor.lens("Run").waitFor();
    await editor.line("id: classify").click({ button: "right", position: { x: 60, y: 8 } });
    await page.getByRole("menuitem", { name: "Run up to This Step" }).hover();
    await page.keyboard.press("Enter");
    await chat.getByText("Up to classify").waitFor();
    await message().fill("Order 42");
    await runStatus(await send(chat), "Completed").waitFor();
    await hasResult("id: classify", /✓ [\d.]+ m?s → refund.*mock model/);
    assert.equal(await resultAfter("id: review"), "");
    await button(chat, "Run the Whole Workflow").click();
  });

  it("asks for an approval, with no serious axe-core finding in any theme", async () => {
    await message().press("ArrowUp");
    const turn = await send(chat);
    await turn.getByText("Grant this? Order 42").waitFor();
    const trace = await editor.traceOf(turn);
    for (const theme of ["light", "high-contrast", "dark"]) {
      await editor.setTheme(theme);
      for (const view of [chat, trace]) {
        await view.locator(`body.vscode-${theme}`).waitFor();
        assert.deepEqual(await seriousFindings(view), [], theme);
      }
    }
    await button(turn, "Approve").click();
    await turn.getByText("Confirm: Order 42").waitFor();
  });

  it("keeps a waiting run in a new conversation, where it can still be answered", async () => {
    await message().fill("Order 43");
    const turn = await send(chat);
    await runStatus(turn, "Waiting").waitFor();
    await page.getByRole("button", { name: "New Conversation" }).click();
    await turn.getByText("From another conversation").waitFor();
    await button(turn, "Approve").click();
    await turn.getByText("Confirm: Order 43").waitFor();
    assert.equal(await chat.getByRole("article").count(), 1);
  });

  it("moves a result with its step, and drops that of a step that is edited", async () => {
    await hasResult("id: review", /✓ .* → approved/);
    await editor.clickEndOf("output: { format: signal }");
    await page.keyboard.press("Enter");
    await page.keyboard.type("temperature: 1");
    await hasResult("id: classify", /^$/);
    await hasResult("id: review", /→ approved/);
    await editor.command("Agent Graph: Clear Step Results");
    await hasResult("id: review", /^$/);
  });
});
