import assert from "node:assert/strict";
import * as vscode from "vscode";
import { eventually } from "../support/eventually.ts";
import { execute, lenses, listed, moveCursorTo, openNewFile, rangeOf, replace, run } from "./helpers.ts";

const greeter = (name) => `# 👋 A greeter
kind: Workflow
metadata: { name: ${name} }
spec:
  steps:
    - id: greet
      kind: Agent
      agent: { model: default, prompt: "🙂🙂 Greet {{ input }}" }
      routes: { default: reply }
    - id: reply
      kind: Response
      response: "🎉 {{ steps.greet }}"
`;

const underlined = (document) =>
  vscode.languages.getDiagnostics(document.uri).map(({ range }) => document.getText(range));

const encodings = {
  lf: (text) => text,
  crlf: (text) => text.replaceAll("\n", "\r\n"),
  bom: (text) => `\uFEFF${text}`,
};

for (const [encoding, encode] of Object.entries(encodings)) {
  describe(`an agent file with emoji (${encoding})`, () => {
    let document;
    before(async () => {
      document = await openNewFile(`${encoding}.agent.yaml`, encode(greeter(`greeter-${encoding}`)));
    });
    after(() => execute("workbench.action.revertAndCloseActiveEditor"));

    it("has its own language, and lenses on its workflow", async () => {
      assert.equal(document.languageId, "agent-yaml");
      await eventually(async () => assert.deepEqual(await lenses(document), ["Run", "Debug", "Show Graph"]));
    });

    it("underlines a mistake as it is typed, and clears it when it is mended", async () => {
      await replace(document, "steps.greet", "steps.gret");
      await eventually(() => assert.match(underlined(document).join("|"), /^(steps\.)?gret$/));
      assert.match(vscode.languages.getDiagnostics(document.uri)[0].message, /greet/);
      await replace(document, "steps.gret", "steps.greet");
      await eventually(() => assert.deepEqual(underlined(document), []));
    });

    it("completes a route's target", async () => {
      const position = rangeOf(document, "default: re").end;
      const { items } = await execute("vscode.executeCompletionItemProvider", document.uri, position);
      const labels = items.map(({ label }) => label.label ?? label);
      assert.ok(labels.includes("reply") && labels.includes("END"), labels.join());
    });

    it("explains a step's kind on hover", async () => {
      const position = rangeOf(document, "Agent").start.translate(0, 1);
      const [hover] = await execute("vscode.executeHoverProvider", document.uri, position);
      assert.match(hover.contents[0].value, /model/);
    });

    it("runs the unsaved text on the mock model", async () => {
      await replace(document, "🎉", "🎈 unsaved");
      const result = await run(document, "Ada");
      assert.partialDeepStrictEqual(result, { status: "completed", mock: true });
      assert.match(result.output, /^🎈 unsaved .*Greet Ada/);
    });
  });
}

describe("plain YAML", () => {
  it("is ours when its kind is, unless it has an apiVersion", async () => {
    const foreign = await openNewFile("argo.yaml", `apiVersion: argoproj.io/v1alpha1\n${greeter("argo")}`);
    const ours = await openNewFile(
      "plain.yaml",
      greeter("plain").replace("default: reply", "default: replay"),
    );
    assert.equal(ours.languageId, "yaml");
    await eventually(() => assert.ok(underlined(ours).includes("replay")));
    assert.deepEqual(await lenses(ours), ["Run", "Debug", "Show Graph"]);
    assert.deepEqual(await lenses(foreign), []);
    assert.deepEqual(underlined(foreign), []);
  });
});

describe("a run that waits for a person", () => {
  it("has a Stop lens until Stop cancels it", async () => {
    const document = await openNewFile(
      "waits.agent.yaml",
      `kind: Workflow
metadata: { name: waits }
spec:
  steps:
    - id: ask
      kind: HumanInTheLoop
      human: { message: "Go on?" }
      routes: { approved: END, rejected: END }
`,
    );
    assert.equal((await run(document, "")).status, "waiting");
    assert.deepEqual(await lenses(document), ["Run", "Debug", "Show Graph", "Stop"]);
    await execute("agentGraph.stop", document.uri);
    assert.deepEqual(await lenses(document), ["Run", "Debug", "Show Graph"]);
  });
});

describe("the graph", () => {
  it("opens beside the text, and turns to the workflow that the cursor is in", async () => {
    await openNewFile("pair.agent.yaml", `${greeter("first")}---\n${greeter("second")}`);
    const besideText = () => vscode.window.tabGroups.all[1]?.tabs.map(({ label }) => label);
    moveCursorTo("first");
    await execute("agentGraph.showGraph");
    await eventually(() => assert.deepEqual(besideText(), ["Graph: first"]));
    moveCursorTo("second");
    await eventually(() => assert.deepEqual(besideText(), ["Graph: second"]));
    await vscode.window.tabGroups.close(vscode.window.tabGroups.all[1]);
  });
});

describe("test cases", () => {
  const suite = `kind: Tests
metadata: { name: tested }
spec:
  workflow: tested
  cases:
    - { id: greets, input: "Ada 🙂", expected: { contains: Ada } }
`;

  it("are listed as they are typed", async () => {
    const document = await openNewFile(
      "tested.agent.yaml",
      encodings.crlf(`${greeter("tested")}---\n${suite}`),
    );
    await eventually(async () => assert.ok((await listed(document)).includes("greets")));
    await replace(document, "id: greets", "id: welcomes");
    await eventually(async () => assert.deepEqual((await listed(document)).slice(1), ["welcomes"]));
  });
});
