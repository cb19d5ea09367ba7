import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.ts";
import { button, openWorkbench, runStatus } from "./workbench.ts";

describe("evaluating in the editor", () => {
  let editor;
  let path;

  before(async () => {
    editor = await openWorkbench({ folder: `${import.meta.dirname}/evaluated`, file: "support.agent.yaml" });
    path = join(editor.folder, "support.agent.yaml");
  });
  after(() => editor?.close());

  it("shows each case with its trace, compares with the one before, and keeps a review", async () => {
    await editor.lens("Evaluate").click();
    const view = await editor.view("evaluation");
    await view.locator(".figures", { hasText: "4 of 6" }).waitFor();
    await view.locator(".case-row", { hasText: "markup" }).click();
    await view.locator(".case-trace", { hasText: "<b>Hello</b>" }).waitFor();

    writeFileSync(
      path,
      readFileSync(path, "utf8")
        .replace("contains: refund", "matches: refund|money")
        .replace("9 to 5", "8 to 6"),
    );
    await button(view, "Evaluate Again").click();
    await view.locator(".case-row", { hasText: /money-back.*fixed/ }).waitFor();
    await button(view, "1 regressed").click();
    await view.locator(".case-details", { hasText: /8 to 6.*compared evaluation.*9 to 5/s }).waitFor();

    await view.getByLabel("Note").fill("The hours did change.");
    await button(view, "Approve").click();
    await view.getByText(/Approved by/).waitFor();
    assert.match(await view.locator(".figures").innerText(), /Gate\s+Failed/);
    assert.deepEqual(editor.pageErrors, []);
  });

  it("saves a run as a test case", async () => {
    await editor.openFile("support.agent.yaml");
    await runStatus(await editor.run("support", "One more refund"), "Completed").waitFor();
    await editor.page.getByRole("button", { name: "Save as Test Case" }).click();
    await editor.line("id: one-more-refund").waitFor();
  });

  it("lists a file's cases in Test Explorer, and follows the file", async () => {
    await editor.command("Testing: Focus on Test Explorer View");
    const row = (text) => editor.page.locator(".test-explorer .monaco-list-row", { hasText: text }).first();
    await row("support").click({ position: { x: 14, y: 10 } });
    await row("opening-hours").waitFor();
    appendFileSync(join(editor.folder, "questions.csv"), "brand-new,Hello,,Hello,\n");
    await eventually(() => row("brand-new").waitFor());
  });
});
