import assert from "node:assert/strict";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { removeFolder, temporaryFolder } from "../../scripts/support/folders.ts";
import { openWorkbench } from "./workbench.ts";

const FILES = {
  "argo.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\n",
  "other.json": '{ "kind": "Workflow" }',
  "ours.yaml":
    "kind: Workflow\nmetadata: { name: ours }\nspec: { steps: [{ id: say, kind: Response, response: Hi }] }\n",
  "kionga.json": JSON.stringify({
    schema_version: 2,
    name: "Echo",
    nodes: [
      { id: "in", kind: "input" },
      { id: "out", kind: "output" },
    ],
    edges: [{ from: "in", to: "out" }],
  }),
};

describe("a workspace without agent files", () => {
  let scratch, editor, traceTab;
  before(async () => {
    scratch = await temporaryFolder();
    const folder = join(scratch, "other");
    await mkdir(folder);
    for (const [name, text] of Object.entries(FILES)) await writeFile(join(folder, name), text);
    editor = await openWorkbench({ folder, file: "argo.yaml" });
    // The list of running extensions is sorted by their times, and has only the rows that fit.
    await editor.page.setViewportSize({ width: 1440, height: 2400 });
    await editor.command("View: Toggle Panel Visibility");
    // It shows as soon as the extension itself is loaded.
    traceTab = editor.page.getByRole("tab", { name: "Agent Trace" });
  });
  after(async () => {
    await editor?.close();
    await removeFolder(scratch);
  });

  async function onlyTheEntryRuns() {
    await editor.openFile("other.json");
    await editor.command("Developer: Show Running Extensions");
    await editor.page.locator(".runtime-extensions-editor .extension", { hasText: "Agent Graph" }).waitFor();
    assert.equal(await traceTab.count(), 0);
  }

  async function startAgain() {
    await editor.command("View: Close All Editors");
    await editor.reload();
    await onlyTheEntryRuns();
  }

  it("loads only a small entry until YAML of its kinds is opened", async () => {
    assert.ok((await stat(manifest.main)).size < 5000);
    await onlyTheEntryRuns();

    await editor.openFile("ours.yaml");
    await editor.lens("Show Graph").waitFor();
    await traceTab.waitFor();
  });

  it("loads the rest for a command", async () => {
    await startAgain();
    await editor.command("Agent Graph: Show Graph");
    await editor.page.getByRole("tab", { name: "Graph: ours" }).waitFor();
  });
});
