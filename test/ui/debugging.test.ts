import assert from "node:assert/strict";
import { startModelServer } from "../support/model-server.ts";
import { button, openWorkbench, runStatus } from "./workbench.ts";

describe("debugging and forking in the window", () => {
  let editor, model;
  const called = Promise.withResolvers();
  const toolbar = (action) => editor.page.locator(`.debug-toolbar .codicon-debug-${action}:not(.disabled)`);
  before(async () => {
    model = await startModelServer((_body, stream) => called.resolve(stream));
    editor = await openWorkbench({ file: "triage.agent.yaml", env: { MODEL_URL: model.url } });
  });
  after(() => Promise.all([editor?.close(), model?.close()]));

  it("stops at a breakpoint, steps into parallel branches, continues, and forks the run", async () => {
    const { page } = editor;
    const stopped = (name) => page.locator(".debug-call-stack .thread", { hasText: name });
    await editor.lens("Debug").waitFor();
    await editor.clickEndOf("Summarize:");
    await page.keyboard.press("F9");
    await editor.lens("Debug").click();
    await editor.say("triage", "My parcel is late");
    await page.locator(".debug-variables .expression", { hasText: "My parcel is late" }).first().waitFor();
    await editor.cursorOnLine("5");
    const trace = await editor.view("trace");
    await runStatus(trace, "Paused").waitFor();
    await editor.statusBar("Paused: triage").waitFor();
    await page.locator(".activitybar").getByRole("tab", { name: "Agent Graph" }).click();
    await page.getByRole("treeitem", { name: /triage, Paused/ }).waitFor();
    await page.locator(".activitybar").getByRole("tab", { name: "Run and Debug" }).click();

    await toolbar("step-over").click();
    await stopped("tone").waitFor();
    await stopped("facts").waitFor();
    await page.locator(".debug-variables .expression", { hasText: "Summarize: My parcel" }).first().waitFor();
    await toolbar("continue").click();
    await page.locator(".debug-call-stack .thread").first().waitFor({ state: "detached" });
    await toolbar("continue").click();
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

  it("pauses once the call that is under way has finished", async () => {
    await editor.openFile("talk.agent.yaml");
    await editor.clickEndOf("memory:");
    await editor.page.keyboard.insertText("\n");
    await editor.page.keyboard.press("Shift+Home");
    await editor.page.keyboard.insertText("    - { id: sign, kind: Response, response: Bye }");
    await editor.lens("Debug").click();
    await editor.say("talk", "Hello");
    const stream = await called.promise;
    await toolbar("pause").click();
    // The answer to this comes by the same way, and so after the runner has heard of the pause.
    await editor.command("Agent Graph: Show Earlier Run...");
    await editor.quickInput.getByText("talk").first().click();
    stream.write("A late reply");
    stream.end();
    const trace = await editor.view("trace");
    await trace.getByRole("row", { name: /sign.*Paused/ }).waitFor();
    await trace.getByText("A late reply").waitFor();
    await toolbar("continue").click();
    await runStatus(trace, "Completed").waitFor();
  });
});
