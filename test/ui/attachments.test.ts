import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openWorkbench, runStatus } from "./workbench.ts";

describe("running a workflow that reads attachments", () => {
  let editor;

  before(async () => {
    editor = await openWorkbench({
      file: "reader.agent.yaml",
      settings: { "files.simpleDialog.enable": true },
    });
  });
  after(() => editor?.close());

  it("offers to attach a file, and shows its text", async () => {
    const path = join(editor.folder, "letter.txt");
    writeFileSync(path, "Dear heron");
    await editor.lens("Run").click();
    await editor.answer("Run reader", "hello");
    await editor.quickInput.getByText("Attach files...").click();
    await editor.quickInput.getByText("letter.txt").click();
    const trace = await editor.view("trace");
    await runStatus(trace, "Completed").waitFor();
    await trace.getByText("Dear heron").first().waitFor();
  });
});
