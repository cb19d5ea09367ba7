import assert from "node:assert/strict";
import * as vscode from "vscode";
import { eventually } from "../support/eventually.ts";
import { execute, listed, openNewFile, rangeOf, replace, run } from "./helpers.ts";

const TEXT = `kind: Workflow
metadata: { name: NAME }
spec:
  steps:
    - id: greet
      kind: Template
      template: "Hello {{ input }}"
    - id: each
      kind: Map
      map:
        over: [1, 2]
        steps:
          - id: count
            kind: Template
            template: "{{ steps.greet }} #{{ item }}"
    - id: reply
      kind: Response
      response: "{{ previous | join: ', ' }}"
---
kind: Tests
metadata: { name: NAME }
spec:
  workflow: NAME
  cases:
    - { id: greets, input: Tess, expected: { contains: [Tess] } }
`;

describe("debugging", () => {
  let messages;
  let tracker;
  let document;
  let files = 0;

  const request = (command, args) => vscode.debug.activeDebugSession.customRequest(command, args);
  const ended = () => eventually(() => assert.equal(vscode.debug.activeDebugSession, undefined));
  const debug = () => execute("agentGraph.debug", { uri: document.uri.toString(), input: "Ada" });
  const breakAt = (text, condition) =>
    vscode.debug.addBreakpoints([
      new vscode.SourceBreakpoint(
        new vscode.Location(document.uri, rangeOf(document, text).start),
        true,
        condition,
      ),
    ]);
  async function stop() {
    const event = await eventually(() => {
      assert.ok(vscode.debug.activeDebugSession);
      return messages.find((one) => one.event === "stopped") ?? assert.fail("Nothing has stopped.");
    });
    messages.splice(messages.indexOf(event), 1);
    const { threadId } = event.body;
    const { stackFrames } = await request("stackTrace", { threadId });
    return {
      threadId,
      frameId: stackFrames[0].id,
      stack: stackFrames.map(({ name, line }) => `${name}:${line}`),
    };
  }

  beforeEach(async () => {
    messages = [];
    tracker = vscode.debug.registerDebugAdapterTrackerFactory("agentGraph", {
      createDebugAdapterTracker: () => ({ onDidSendMessage: (message) => messages.push(message) }),
    });
    const name = `debugged${++files}`;
    document = await openNewFile(`${name}.agent.yaml`, TEXT.replaceAll("NAME", name));
  });
  afterEach(async () => {
    await vscode.debug.stopDebugging();
    vscode.debug.removeBreakpoints(vscode.debug.breakpoints);
    tracker.dispose();
    await vscode.window.showTextDocument(document);
    await execute("workbench.action.revertAndCloseActiveEditor");
    await vscode.workspace.fs.delete(document.uri);
  });

  it("snaps breakpoints to steps, and reads and changes names at a stop", async () => {
    breakAt("#{{ item }}", "item == 2");
    breakAt("metadata");
    const result = debug();
    const { threadId, frameId, stack } = await stop();
    assert.deepEqual(stack, ["count (Template):13", "each (Map):8"]);
    const { breakpoints } = messages.find(({ command }) => command === "setBreakpoints").body;
    assert.deepEqual(
      breakpoints.map(({ verified, line }) => [verified, line]),
      [
        [false, undefined],
        [true, 13],
      ],
    );

    const [names] = (await request("scopes", { frameId })).scopes;
    const { variables } = await request("variables", names);
    const { variablesReference } = variables.find(({ name }) => name === "steps");
    await request("setVariable", { variablesReference, name: "greet", value: '"Bye"' });
    const expression = "steps.greet | append: input";
    assert.equal((await request("evaluate", { frameId, expression, context: "repl" })).result, '"ByeAda"');
    await assert.rejects(
      request("evaluate", { frameId, expression: "nothing", context: "hover" }),
      /not set/,
    );

    await request("stepOut", { threadId });
    const after = await stop();
    assert.deepEqual(after.stack, ["reply (Response):16"]);
    await request("continue", after);
    assert.equal((await result).output, "Hello Ada #1, Bye #2");
  });

  it("starts from a configuration, and Stop cancels the run", async () => {
    breakAt("id: reply");
    const configuration = { type: "agentGraph", request: "launch", name: "F5", input: "Ada" };
    await vscode.debug.startDebugging(undefined, configuration);
    await stop();
    await vscode.debug.stopDebugging();
    await ended();
    const result = debug();
    await stop();
    await vscode.debug.stopDebugging();
    assert.equal((await result).status, "cancelled");
  });

  it("stops in a test case", async () => {
    breakAt("id: each");
    await eventually(async () => assert.ok((await listed(document)).includes("greets")));
    void execute("testing.debugCurrentFile");
    const { frameId, threadId } = await stop();
    assert.equal((await request("evaluate", { frameId, expression: "previous" })).result, '"Hello Tess"');
    await request("continue", { threadId });
    await ended();
  });

  it("forks a run with unsaved text", async () => {
    const { run_id: runId } = await run(document, "Ada");
    await replace(document, "', '", "' & '");
    const { output } = await execute("agentGraph.fork", { runId, from: "reply" });
    assert.equal(output, "Hello Ada #1 & Hello Ada #2");
  });
});
