import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { eventually } from "../support/eventually.ts";
import { button, openWorkbench, step } from "./workbench.ts";

describe("editing an agent file", () => {
  let editor, page, graph;
  const viewport = () => graph.locator(".react-flow__viewport").getAttribute("style");
  const revert = () => editor.command("File: Revert File");

  before(async () => {
    editor = await openWorkbench({ file: "refunds.agent.yaml" });
    page = editor.page;
    await editor.lens("Show Graph").waitFor();
  });
  after(() => editor?.close());

  it("colours a template apart from the text around it", async () => {
    const colourOf = (text) =>
      editor
        .line("Confirm:")
        .locator("span > span", { hasText: text })
        .first()
        .evaluate((token) => getComputedStyle(token).color);
    await eventually(async () => assert.notEqual(await colourOf("input"), await colourOf("Confirm")));
  });

  it("underlines an error as it is typed, and completes the fix", async () => {
    await editor.clickEndOf("kind: Response");
    for (const _ of "onse") await page.keyboard.press("Backspace");
    await page.locator(".squiggly-error").first().waitFor();
    await page.keyboard.press("Control+Space");
    await page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "Response" }).waitFor();
    await page.keyboard.press("Enter");
    await editor.line("kind: Resp").filter({ hasText: "Response" }).waitFor();
    await revert();
    await page.locator(".squiggly-error").first().waitFor({ state: "detached" });
  });

  it("explains a step on hover", async () => {
    await editor.text.getByText("HumanInTheLoop").hover();
    await page.locator(".monaco-hover", { hasText: "approve" }).waitFor();
    await page.keyboard.press("Escape");
  });

  it("opens the graph beside the text, with its markers and signals", async () => {
    await editor.lens("Show Graph").click();
    graph = await editor.view("graph");
    await step(graph, "sorry").waitFor();
    assert.equal(await page.locator(".editor-group-container").count(), 2);
    assert.deepEqual([...new Set(await graph.locator(".marker").allTextContents())], ["START", "END"]);
    await eventually(async () =>
      assert.deepEqual((await graph.locator(".route-label").allTextContents()).sort(), [
        "approved",
        "question",
        "refund",
        "rejected",
      ]),
    );
  });

  it("reveals a step's lines when its node is clicked", async () => {
    await step(graph, "review").click();
    await editor.cursorOnLine("14");
  });

  it("selects the node that the cursor is in", async () => {
    await editor.clickEndOf("Please see");
    await step(graph, "faq").and(graph.locator(".selected")).waitFor();
    assert.equal(await graph.locator(".react-flow__node.selected").count(), 1);
  });

  it("is usable by keyboard", async () => {
    await step(graph, "classify").click();
    await editor.cursorOnLine("5");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await editor.cursorOnLine("18|22");
  });

  it("follows every keystroke without moving the viewport", async () => {
    const before = await viewport();
    await editor.clickEndOf("id: faq");
    let id = "faq";
    for (const letter of "xyz") {
      await page.keyboard.type(letter);
      id += letter;
      await step(graph, id).waitFor();
    }
    assert.equal(await viewport(), before);
    await revert();
    await step(graph, "faq").waitFor();
  });

  it("lays out again only when the topology changes", async () => {
    await graph.evaluate(() => {
      const postMessage = Reflect.get(Worker.prototype, "postMessage");
      window.layouts = 0;
      Worker.prototype.postMessage = function (topology) {
        window.layouts++;
        postMessage.call(this, topology);
      };
    });
    await editor.clickEndOf("id: faq");
    await page.keyboard.insertText("\ntitle: Help");
    await step(graph, "faq").getByText("Help", { exact: true }).waitFor();
    assert.equal(await graph.evaluate(() => window.layouts), 0);
    await editor.clickEndOf("id: faq");
    await page.keyboard.type("s");
    await step(graph, "faqs").waitFor();
    assert.equal(await graph.evaluate(() => window.layouts), 1);
    await revert();
    await step(graph, "faq").waitFor();
  });

  it("keeps the last good picture of broken YAML, with a badge on the step", async () => {
    await editor.clickEndOf("id: review");
    await page.keyboard.insertText(": oops");
    await graph.locator(".problem-bar", { hasText: "Last good picture" }).waitFor();
    await step(graph, "review").locator(".problem-badge").waitFor();
    assert.equal(await graph.locator(".step").count(), 5);
  });

  it("refuses to run it, and says where the error is", async () => {
    await editor.command("Agent Graph: Run");
    await editor.notification("refunds.agent.yaml:14").getByRole("button", { name: "Go to Error" }).click();
    await editor.cursorOnLine("14");
    await revert();
    await graph.locator(".problem-bar").waitFor({ state: "detached" });
  });

  it("opens a graph of 200 steps readably, and scrolls it to the cursor", async () => {
    const steps = Array.from(
      { length: 200 },
      (_, index) => `    - { id: s${index}, kind: Template, template: x }`,
    );
    await writeFile(
      join(editor.folder, "long.agent.yaml"),
      `kind: Workflow\nmetadata: { name: long }\nspec:\n  steps:\n${steps.join("\n")}`,
    );
    await editor.openFile("long.agent.yaml");
    const isReadable = (id) =>
      step(graph, id).evaluate((node) => {
        const { top, bottom, width } = node.getBoundingClientRect();
        return top > 0 && bottom < innerHeight && width > 120;
      });
    await eventually(async () => assert.ok(await isReadable("s0")));
    await page.keyboard.press("ControlOrMeta+End");
    await eventually(async () => assert.ok(await isReadable("s199")));
  });

  it("brings the graph back after a reload, where the user left it", async () => {
    const unzoomed = await viewport();
    await button(graph, "Zoom In (+)").click();
    await eventually(async () => assert.notEqual(await viewport(), unzoomed));
    const zoomed = await viewport();
    await editor.reload();
    graph = await editor.view("graph");
    await eventually(async () => assert.equal(await viewport(), zoomed));
  });

  it("asked for nothing beyond this machine, and broke no content security rule", () => {
    assert.deepEqual(editor.outsideRequests(), []);
    assert.deepEqual(editor.pageErrors, []);
  });
});
