import assert from "node:assert/strict";
import * as vscode from "vscode";
import { eventually } from "../support/eventually.ts";
import { execute, openNewFile } from "./helpers.ts";

const FILES = {
  "old/workflows/greet.yaml":
    "kind: Workflow\nmetadata: { name: greet, schema_version: v1 }\nspec:\n  steps:\n    - { id: say, kind: Response, mapping: { to: name } }\n",
  "graph.json": JSON.stringify({
    schema_version: 2,
    name: "Echo",
    nodes: [
      { id: "in", kind: "input" },
      { id: "out", kind: "output" },
    ],
    edges: [{ from: "in", to: "out" }],
  }),
  "agent.yaml": "name: Helper\nsystem_prompt: Help.\nmodel_id: m\nmodel_provider: openai\n",
};

describe("another system's file", () => {
  const root = vscode.workspace.workspaceFolders[0].uri;
  after(async () => {
    await execute("workbench.action.closeAllEditors");
    await vscode.workspace.fs.delete(vscode.Uri.joinPath(root, "foreign"), { recursive: true });
  });

  for (const [index, [name, text]] of Object.entries(FILES).entries()) {
    it(`${name} gets one hint, whose quick fix imports it`, async () => {
      const { uri } = await openNewFile(`foreign/${name}`, text);
      const found = () => vscode.languages.getDiagnostics(uri);
      await eventually(() =>
        assert.deepEqual(
          found().map(({ code }) => code),
          ["foreign-format"],
        ),
      );
      const actions = await execute("vscode.executeCodeActionProvider", uri, found()[0].range, "quickfix");
      const { command } = actions.find(({ title }) => title.startsWith("Import"));
      const out = vscode.Uri.joinPath(root, `foreign/new-${index}`);
      await execute(command.command, { ...command.arguments[0], out: out.fsPath });
      const opened = vscode.window.visibleTextEditors.map(({ document }) => document);
      assert.match(opened.find((document) => document.uri.path.startsWith(out.path)).getText(), /^kind: /);
    });
  }
});
