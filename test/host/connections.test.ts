import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { execute, openNewFile, rangeOf } from "./helpers.ts";

const SERVER = `
require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1.0" } },
    "tools/list": { tools: [{ name: "find_note", inputSchema: { type: "object" } }] },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

const FILE = `kind: Connection
metadata: { name: notes }
spec:
  type: mcp
  command: ${JSON.stringify(process.execPath)}
  args: ${JSON.stringify(["-e", SERVER])}
  env: { ELECTRON_RUN_AS_NODE: "1" }
---
kind: Workflow
metadata: { name: note-finder }
spec:
  steps:
    - id: find
      kind: MCP
      mcp: { connection: notes, tool: fi }
`;

describe("the lens on a connection", () => {
  after(() => execute("workbench.action.closeActiveEditor"));

  it("starts the server, and its tools are then completed", async () => {
    const document = await openNewFile("notes.agent.yaml", FILE);
    const lens = await eventually(async () => {
      const lenses = await execute("vscode.executeCodeLensProvider", document.uri);
      return lenses.find(({ command }) => command.title === "Test connection").command;
    });
    const { message } = await execute(lens.command, ...lens.arguments);
    assert.equal(message, "Connected to notes 1.0, which has 1 tool.");
    const position = rangeOf(document, "tool: fi").end;
    const { items } = await execute("vscode.executeCompletionItemProvider", document.uri, position);
    assert.ok(items.some(({ label }) => (label.label ?? label) === "find_note"));
  });
});
