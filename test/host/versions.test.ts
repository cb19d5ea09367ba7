import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import * as vscode from "vscode";
import { eventually } from "../support/eventually.ts";
import { execute, openNewFile, rangeOf, replace } from "./helpers.ts";

const GREETER = `kind: Workflow
metadata: { name: greeter }
spec:
  input: { type: object, properties: { who: { type: string } }, additionalProperties: false }
  steps:
    - { id: say, kind: Response, response: "Hello {{ who }}" }
`;

const CALLER = `kind: Workflow
metadata: { name: greeter-caller }
spec:
  steps:
    - id: call
      kind: Subflow
      subflow: { workflow: greeter@, input: { whom: you } }
`;

describe("versions in the editor", () => {
  it("publishes the text as shown, then completes and checks the version's name", async () => {
    const greeter = await openNewFile("greeter.agent.yaml", GREETER);
    const first = await execute("agentGraph.publish");
    assert.deepEqual([first.name, first.version, first.created], ["greeter", 1, true]);
    await replace(greeter, "Hello", "Welcome");
    const second = await execute("agentGraph.publish");
    assert.match(readFileSync(second.file, "utf8"), /"version": 2,.*Welcome/s);
    await greeter.save();

    const caller = await openNewFile("greeter-caller.agent.yaml", CALLER);
    const typed = rangeOf(caller, "greeter@");
    await eventually(async () => {
      const { items } = await execute("vscode.executeCompletionItemProvider", caller.uri, typed.end);
      const { range } = items.find(({ label }) => label === "greeter@2");
      assert.ok((range.replacing ?? range).isEqual(typed));
    });
    const shows = (pattern) =>
      eventually(() => assert.match(vscode.languages.getDiagnostics(caller.uri)[0].message, pattern));
    await replace(caller, "greeter@", "greeter@2");
    await shows(/"greeter@2" has no field "whom"/);
    writeFileSync(second.file, readFileSync(second.file, "utf8").replace("Welcome", "Go away"));
    await shows(/changed after it was published/);
    await execute("workbench.action.revertAndCloseActiveEditor");
    await vscode.workspace.fs.delete(caller.uri);
  });
});
