import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { removeFolder, temporaryFolder } from "../../scripts/support/folders.ts";
import { openWorkbench } from "./workbench.ts";

describe("a workspace without agent files", () => {
  let scratch, editor;
  before(async () => {
    scratch = await temporaryFolder();
    const folder = join(scratch, "other");
    await mkdir(folder);
    await writeFile(join(folder, "argo.yaml"), "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\n");
    await writeFile(
      join(folder, "ours.yaml"),
      "kind: Workflow\nmetadata: { name: ours }\nspec: { steps: [] }\n",
    );
    editor = await openWorkbench({ folder, file: "argo.yaml" });
  });
  after(async () => {
    await editor?.close();
    await removeFolder(scratch);
  });

  it("shows nothing of the extension until YAML of its kinds is opened", async () => {
    const traceTab = editor.page.getByRole("tab", { name: "Agent Trace" });
    await editor.command("View: Toggle Panel Visibility");
    await editor.command("Developer: Show Running Extensions");
    await editor.page.locator(".runtime-extensions-editor .extension", { hasText: "Agent Graph" }).waitFor();
    assert.equal(await traceTab.count(), 0);

    await editor.openFile("ours.yaml");
    await editor.lens("Show Graph").waitFor();
    await traceTab.waitFor();
  });
});
