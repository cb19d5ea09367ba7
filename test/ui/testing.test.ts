import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../support/model-server.ts";
import { button, openWorkbench, stepWith } from "./workbench.ts";

describe("the Test Explorer", () => {
  let editor, page, model;
  let reply = "It is on its way.";
  const row = (label) => page.locator(".test-explorer .monaco-list-row", { hasText: label }).first();
  const rowIs = (label, state) => row(label).locator(`.codicon-testing-${state}-icon`).waitFor();

  async function runWith(label, profile) {
    await row(label).click({ button: "right" });
    await page.getByRole("menuitem", { name: "Execute Using Profile" }).hover();
    await page.keyboard.press("Enter");
    await editor.quickInput.getByText(profile, { exact: true }).click();
  }

  before(async () => {
    model = await startModelServer(() => reply);
    editor = await openWorkbench({
      folder: join(import.meta.dirname, "testing"),
      file: "triage.agent.yaml",
      settings: {
        "testing.automaticallyOpenTestResults": "neverOpen",
        "testing.automaticallyOpenPeekView": "never",
      },
      env: { MODEL_URL: model.url },
    });
    page = editor.page;
    await page.locator(".testing-run-glyph").first().waitFor();
    await editor.command("Testing: Focus on Test Explorer View");
    await row("triage").locator(".monaco-tl-twistie").click();
  });
  after(() => Promise.all([editor?.close(), model?.close()]));

  it("runs the cases of one tag", async () => {
    await editor.command("Agent Graph: Run Tests by Tag...");
    await editor.quickInput.getByText("model", { exact: true }).click();
    await rowIs("asks", "passed");
    await rowIs("greets", "unset");
  });

  it("records a suite, with the rows of its file", async () => {
    await runWith("triage", "Record");
    await rowIs("from-a-row", "passed");
    await rowIs("triage", "passed");
    assert.ok(existsSync(join(editor.folder, "recordings/triage/asks.json")));
  });

  it("reruns only what failed", async () => {
    reply = "No idea.";
    await row("asks").hover();
    await button(row("asks"), "Run Test").click();
    await rowIs("asks", "failed");
    const asked = model.requests.length;
    await editor.command("Test: Rerun Failed Tests");
    await model.request(asked + 1);
    await rowIs("asks", "failed");
  });

  it("replays without asking the model", async () => {
    const asked = model.requests.length;
    await runWith("asks", "Replay");
    await rowIs("asks", "passed");
    await row("asks").getByText("replayed").waitFor();
    assert.equal(model.requests.length, asked);
  });

  it("stops at a breakpoint in a replay, with the recorded reply", async () => {
    const asked = model.requests.length;
    await editor.clickEndOf("id: answer");
    await page.keyboard.press("F9");
    await runWith("asks", "Debug a Replay");
    await page.locator(".debug-variables .expression", { hasText: "Where is it?" }).first().waitFor();
    await page.locator(".debug-toolbar .codicon-debug-continue:not(.disabled)").click();
    await page.locator(".debug-toolbar").waitFor({ state: "hidden" });
    await editor.command("Testing: Focus on Test Explorer View");
    await rowIs("asks", "passed");
    assert.equal(model.requests.length, asked);
  });

  it("runs again at each save while it watches", async () => {
    await row("greets").hover();
    await row("greets").getByLabel("Turn on Continuous Run").click();
    await editor.line("id: greets").click();
    await page.keyboard.press("End");
    for (let left = 0; left < " } }".length; left++) await page.keyboard.press("ArrowLeft");
    await page.keyboard.insertText("o");
    await page.keyboard.press("Control+S");
    await rowIs("greets", "failed");
    await page.keyboard.press("Backspace");
    await page.keyboard.press("Control+S");
    await rowIs("greets", "passed");
  });

  it("shows coverage in the editor's own view, and on the graph", async () => {
    await editor.command("Test: Run All Tests with Coverage");
    // Three of four steps, and three of four routes.
    await page.locator(".test-coverage-list-item", { hasText: "75.00%" }).first().waitFor();
    await editor.command("Agent Graph: Show Graph");
    const graph = await editor.view("graph");
    await graph.getByText("3 of 4 steps, 3 of 4 routes").waitFor();
    await stepWith(graph, "sorry", "skipped").waitFor();
    assert.deepEqual(await graph.locator('.route[data-taken="false"] text').allTextContents(), ["error"]);
  });
});
