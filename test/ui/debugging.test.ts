import assert from "node:assert/strict";
import { button, openWorkbench, runStatus } from "./workbench.ts";

describe("debugging and forking in the window", () => {
  let editor;
  before(async () => {
    editor = await openWorkbench({ file: "triage.agent.yaml" });
  });
  after(() => editor?.close());

  it("stops at a breakpoint, steps into parallel branches, continues, and forks the run", async () => {
    const { page } = editor;
    const toolbar = (action) => page.locator(`.debug-toolbar .codicon-debug-${action}:not(.disabled)`);
    const stopped = (name) => page.locator(".debug-call-stack .thread", { hasText: name });
    await editor.lens("Debug").waitFor();
    await editor.clickEndOf("Summarize:");
    await page.keyboard.press("F9");
    await editor.lens("Debug").click();
    await editor.say("triage", "My parcel is late");
    await page.locator(".debug-variables .expression", { hasText: "My parcel is late" }).first().waitFor();
    await editor.cursorOnLine("5");

    await toolbar("step-over").click();
    await stopped("tone").waitFor();
    await stopped("facts").waitFor();
    await page.locator(".debug-variables .expression", { hasText: "Summarize: My parcel" }).first().waitFor();
    await toolbar("continue").click();
    await page.locator(".debug-call-stack .thread").first().waitFor({ state: "detached" });
    await toolbar("continue").click();
    const trace = await editor.view("trace");
    await runStatus(trace, "Completed").waitFor();
    await page.locator(".debug-toolbar").waitFor({ state: "hidden" });

    await editor.clickEndOf("Answer {{");
    await page.keyboard.type(" briefly");
    await trace.getByRole("row", { name: /reply/ }).click();
    await button(trace, "Fork from Here").click();
    await trace
      .getByText(/late briefly/)
      .first()
      .waitFor();
    await runStatus(trace, "Completed").waitFor();
    assert.equal(await trace.getByText("Reused", { exact: true }).count(), 3);
  });
});
