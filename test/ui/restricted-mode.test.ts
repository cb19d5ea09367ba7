import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { openWorkbench, step } from "./workbench.ts";

describe("an untrusted workspace", () => {
  let editor;
  before(async () => {
    editor = await openWorkbench({ file: "refunds.agent.yaml", trust: false });
  });
  after(() => editor?.close());

  it("has checks and the graph", async () => {
    await editor.lens("Show Graph").click();
    const graph = await editor.view("graph");
    await editor.clickEndOf("kind: HumanInTheLoop");
    await editor.page.keyboard.type("s");
    await step(graph, "review").locator(".problem-badge").waitFor();
    await editor.page.locator(".squiggly-error").first().waitFor();
    await editor.command("File: Revert File");
  });

  it("runs no workflow, test or service, and says why", async () => {
    const refusal = editor.notification("do not run in Restricted Mode");
    for (const lens of ["Run", "Debug"]) {
      await editor.lens(lens).click();
      await refusal.waitFor();
      await editor.command("Notifications: Clear All Notifications");
      await refusal.waitFor({ state: "detached" });
    }

    await editor.command("Agent Graph: Show Operations");
    await refusal.waitFor();
    await editor.command("Notifications: Clear All Notifications");
    await refusal.waitFor({ state: "detached" });

    await editor.openFile("cases.agent.yaml");
    await editor.page.locator(".testing-run-glyph").first().click();
    // The editor may put its own question about trust before ours.
    await refusal.or(editor.page.locator(".monaco-dialog-box", { hasText: "trust" })).waitFor();
    assert.equal(existsSync(join(editor.folder, ".agentgraph")), false);
  });
});
