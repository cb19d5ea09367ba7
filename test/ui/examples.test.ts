import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { examples } from "../../scripts/support/folders.ts";
import { openWorkbench, step } from "./workbench.ts";

describe("the window that `npm start` opens", () => {
  const files = globSync("*.agent.yaml", { cwd: examples }).sort();
  let editor, graph;

  before(async () => {
    editor = await openWorkbench({ folder: examples, file: files[0] }, { fileInAddress: true });
    await editor.lens("Show Graph").click();
    graph = await editor.view("graph");
  });
  after(() => editor?.close());

  it("keeps the graph through a reload, although its address names a file", async () => {
    await graph.locator(".step").first().click();
    await editor.reload();
    graph = await editor.view("graph");
    await graph.locator(".step").first().waitFor();
    assert.equal(await editor.page.locator(".tabs-container .tab").count(), 2);
    await editor.text.click();
  });

  for (const file of files) {
    it(`draws ${file} without an error`, async () => {
      const text = await readFile(join(examples, file), "utf8");
      await editor.openFile(file);
      await graph.getByRole("heading", { name: /name: ([\w-]+)/.exec(text)[1], exact: true }).waitFor();
      await step(graph, /id: (\w+)/.exec(text)[1]).waitFor();
      assert.equal(await graph.locator('.problem-bar[data-severity="error"]').count(), 0);
    });
  }
});
