import assert from "node:assert/strict";
import * as vscode from "vscode";
import { execute, openNewFile, replace } from "./helpers.ts";

describe("exporting a graph", () => {
  it("opens the unsaved workflow as Mermaid and as JSON", async () => {
    const text =
      "kind: Workflow\nmetadata: { name: exported }\nspec:\n  steps:\n    - { id: saved, kind: Response, response: Hi }\n";
    const document = await openNewFile("exported.agent.yaml", text);
    await replace(document, "saved", "unsaved");
    async function exported(command) {
      await execute(command, document.uri);
      const shown = vscode.window.activeTextEditor.document;
      const content = shown.getText();
      assert.ok(shown.isUntitled);
      await execute("workbench.action.revertAndCloseActiveEditor");
      return content;
    }
    assert.match(await exported("agentGraph.exportMermaid"), /^flowchart TD\n.*n1\["unsaved<br>Response/s);
    assert.deepEqual(JSON.parse(await exported("agentGraph.exportJson")).start, ["unsaved"]);
    await document.save();
  });
});
