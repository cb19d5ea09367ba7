import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { parseAllDocuments } from "yaml";
import { eventually } from "../support/eventually.ts";
import { button, openWorkbench, runStatus, step, stepWith } from "./workbench.ts";

const BUILT = `# Built on the canvas.
kind: Workflow
metadata:
  name: built
spec:
  steps:
    - id: classify
      kind: Agent
      agent:
        model: fast
        prompt: "A refund or a question? {{ input }}"
        output:
          format: signal
      routes: { refund: resolve, question: resolve }
    - id: resolve
      kind: AutonomousAgent
      agent:
        model: default
        steering: Resolve the request with your tools.
        tools:
          - builtin: current_datetime
          - ref: order
    - id: response
      kind: Response
      response: "Done: {{ steps.resolve | size }} characters"
    - id: order
      kind: Template
      template: "{{ previous }}"
      description: Finds the order.
---
kind: AgentModel
metadata: { name: fast }
spec: { provider: mock }
`;

describe("building an agent on the canvas", () => {
  let editor, page, graph, inspector;
  const port = (id, name) => step(graph, id).locator(".port", { hasText: name });
  const line = (name) => graph.locator(`.react-flow__edge[aria-label^="${name}"]`);
  const field = (label) => inspector.getByLabel(label, { exact: true });
  const inspected = (id) => inspector.locator(`[data-subject="${id}"]`).waitFor();
  const read = (file) => readFileSync(join(editor.folder, file), "utf8");

  /** Saves from the canvas, until the file is as the check wants it. */
  const saved = (check) =>
    eventually(async () => {
      await page.keyboard.press("Control+s");
      const text = read("built.agent.yaml");
      check(parseAllDocuments(text)[0].toJS(), text);
      return text;
    });

  async function choose(kind, id) {
    await graph.getByRole("combobox", { name: "Search the kinds of step" }).fill(kind);
    await page.keyboard.press("Enter");
    await inspected(id);
  }
  async function fill(label, text) {
    await field(label).fill(text);
    await page.keyboard.press("Control+Enter");
    await field(label).and(graph.locator('[data-dirty="false"]')).waitFor();
  }
  async function rename(id) {
    await fill("Id", id);
    await step(graph, id).waitFor();
  }
  async function select(id) {
    await step(graph, id).click();
    await inspected(id);
  }
  async function drag(from, { x, y }) {
    await from.hover();
    await page.mouse.down();
    await page.mouse.move(x, y, { steps: 6 });
    await page.mouse.up();
  }
  async function middleOf(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  }
  async function seriousFindings() {
    await graph.evaluate(axe.source);
    const { violations } = await graph.evaluate(() => window.axe.run());
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
  }

  before(async () => {
    editor = await openWorkbench({ folder: `${import.meta.dirname}/canvas`, file: "built.agent.yaml" });
    page = editor.page;
    await editor.command("View: Close Primary Side Bar");
    await editor.lens("Show Graph").click();
    graph = await editor.view("graph");
    inspector = graph.getByRole("complementary", { name: "Settings" });
  });
  after(() => editor?.close());

  it("adds a first step, and sets it up in the form", async () => {
    await button(graph, "Add the First Step").click();
    await choose("agent", "agent");
    await rename("classify");
    await field("Model").selectOption("fast");
    await fill("Prompt", "A refund or a question? ");
    await field("Insert a name into Prompt").selectOption("input");
    await field("Add a setting").selectOption("Output");
    await field("Add a setting to Output").selectOption("Format");
    await field("Format").selectOption("signal");
    for (const signal of ["refund", "question"]) {
      await field("Add a signal").fill(signal);
      await page.keyboard.press("Enter");
      await field(`Route for ${signal}`).waitFor();
    }
  });

  it("grows from a port's click, a port's drag and the keyboard", async () => {
    await port("classify", "refund").click();
    await choose("autonomous", "autonomous_agent");
    await rename("resolve");
    const { x, y } = await middleOf(step(graph, "resolve"));
    await drag(port("resolve", "tool"), { x: x - 60, y: y + 170 });
    await choose("template", "template");
    await field("Add a setting").selectOption("Description");
    await fill("Description", "Finds the order.");
    await rename("order");
    await select("resolve");
    await page.keyboard.press("a");
    await choose("response", "response");
    await fill("Response", "Done: {{ steps.resolve | size }} characters");
    await button(graph, "Fit to View (0)").click();
    await select("classify");
    await drag(port("classify", "question"), await middleOf(step(graph, "resolve")));
    await line("classify to resolve, refund, question").waitFor({ state: "attached" });
  });

  it("has written the YAML that a person would", async () => {
    await saved((_, text) => assert.equal(text, BUILT));
    assert.equal(await graph.locator(".problem-bar").count(), 0);
  });

  it("takes a rename back in one step, and makes it again, while the canvas has the focus", async () => {
    await select("resolve");
    await rename("work");
    await saved((_, text) => assert.match(text, /steps\.work \| size/));
    await page.keyboard.press("Escape");
    for (const [keys, id] of [
      ["Control+z", "resolve"],
      ["Control+Shift+z", "work"],
      ["Control+z", "resolve"],
    ]) {
      await page.keyboard.press(keys);
      await step(graph, id).waitFor();
      await eventually(async () => assert.ok(await graph.evaluate(() => document.hasFocus())));
    }
    await saved((_, text) => assert.doesNotMatch(text, /\bwork\b/));
  });

  it("moves steps by mouse and keys onto the grid, and lays them out again", async () => {
    const { x, y } = await middleOf(step(graph, "response"));
    await drag(step(graph, "response"), { x: x + 37, y: y + 45 });
    let dropped;
    await saved(({ metadata }) => assert.ok((dropped = metadata.layout?.response)));
    assert.ok(dropped.x % 8 === 0 && dropped.y % 8 === 0);
    await page.keyboard.press("Shift+ArrowRight");
    await page.keyboard.press("Shift+ArrowRight");
    await saved(({ metadata }) =>
      assert.deepEqual(metadata.layout.response, { ...dropped, x: dropped.x + 32 }),
    );
    await button(graph, "Lay Out Automatically").click();
    await saved(({ metadata }) => assert.equal(metadata.layout, undefined));
  });

  it("groups, copies, pastes and deletes several steps, and cuts a line", async () => {
    await select("resolve");
    await step(graph, "order").click({ modifiers: ["Control"] });
    await fill("Group", "Refunds");
    await graph.locator(".group-box", { hasText: "Refunds" }).waitFor();
    const before = await saved((_, text) => assert.match(text, /group: Refunds/));
    await page.keyboard.press("Escape");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.keyboard.press("Control+c");
    await eventually(async () =>
      assert.match(await page.evaluate(() => navigator.clipboard.readText()), /id: order/),
    );
    await page.keyboard.press("Control+v");
    await step(graph, "order_2").and(graph.locator(".selected")).waitFor();
    await saved(({ spec }) => assert.deepEqual(spec.steps.at(-2).agent.tools.at(-1), { ref: "order_2" }));
    await page.keyboard.press("Delete");
    await saved((_, text) => assert.equal(text, before));

    await step(graph, "order_2").waitFor({ state: "detached" });
    await button(graph, "Fit to View (0)").click();
    await line("classify to resolve").locator(".route-label").click();
    await page.keyboard.press("Delete");
    await saved(({ spec }) => assert.deepEqual(spec.steps[0].routes, undefined));
    await page.keyboard.press("Control+z");
    await line("classify to resolve").waitFor({ state: "attached" });
  });

  it("keeps the selection and the form while its tab is hidden", async () => {
    await select("classify");
    await editor.command("File: New Untitled Text File");
    await editor.command("View: Close Editor");
    await inspected("classify");
  });

  it("has no serious accessibility finding, in any theme", async () => {
    for (const theme of ["light", "high-contrast", "dark"]) {
      await editor.setTheme(theme);
      await select("resolve");
      assert.deepEqual(await seriousFindings(), []);
      await button(graph, "Add Step").click();
      assert.deepEqual(await seriousFindings(), []);
      await page.keyboard.press("Escape");
    }
  });

  it("exports the picture", async () => {
    await button(graph, "Export as SVG").click();
    await button(editor.quickInput, "OK").click();
    await eventually(() => assert.match(read("built.svg"), /^<svg .*>Refunds<.*>classify</s));
  });

  it("runs it", async () => {
    await editor.command("Agent Graph: Run");
    await editor.say("built", "Refund order 42");
    await runStatus(await editor.view("playground"), "Completed").waitFor();
    await stepWith(graph, "response", "completed").waitFor();
  });

  it("stops it at a breakpoint, and forks it after a change in the form", async () => {
    await editor.clickEndOf("id: response");
    await page.keyboard.press("F9");
    await editor.lens("Debug").click();
    await editor.say("built", "Refund order 43");
    await page.locator(".debug-variables .expression", { hasText: "Refund order 43" }).first().waitFor();
    await page.locator(".debug-toolbar .codicon-debug-continue:not(.disabled)").click();
    await page.locator(".debug-toolbar").waitFor({ state: "hidden" });

    await editor.command("Agent Graph: Show Trace");
    const trace = await editor.view("trace");
    await editor.clickEndOf("id: response");
    await inspected("response");
    await fill("Response", "Forked on {{ input }}");
    await trace.getByRole("row", { name: /response/ }).click();
    await button(trace, "Fork from Here").click();
    await trace.getByText("Forked on Refund order 43").first().waitFor();
  });

  it("adds a supervisor, and makes and opens the file of its criteria", async () => {
    await button(graph, "Add Step").click();
    await choose("supervisor", "#supervisor");
    await field("Add a setting").selectOption("Criteria file");
    await field("Criteria file").selectOption("other");
    await inspector.locator("input:focus").fill("rules/policy.md");
    await page.keyboard.press("Enter");
    await button(inspector, "Edit rules/policy.md").click();
    await page.locator(".tab.active", { hasText: "policy.md" }).waitFor();
    assert.equal(read("rules/policy.md"), "");
  });
});
