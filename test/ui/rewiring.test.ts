import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeFolder, temporaryFolder } from "../../scripts/support/folders.ts";
import { eventually } from "../support/eventually.ts";
import { button, openWorkbench, step } from "./workbench.ts";

const FILE = "claims.agent.yaml";

const stage = (number) => `    # Stage ${number}: keep this before the next one.
    - id: stage_${number}   # aligned by hand
      kind: Template
      template: '{{ previous }} ${number}'
`;
const stages = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, more) => stage(from + more)).join("\n");

const WRITTEN = `# Claims, from intake to payment. Ask before you change "check".
kind: Workflow
metadata: {name: claims}
spec:
  steps:
${stages(1, 18)}
    # The check decides who sees the claim.
    - id: check  # not the same as checkout
      kind: Router
      when: "contains: urgent"
      routes:
        true:  "checkout"   # the fast lane
        false: stage_21     # everyone else

    - {id: checkout, kind: Template, template: "check {{steps.check}}", routes: {default: stage_23}}

${stages(21, 22)}      routes: { default: stage_23 }

${stages(23, 39)}
    - id: pay
      kind: Response
      response: |
        # Not a comment: check
        Urgent: {{ steps.check }}\x20\x20
---
kind: Tests
metadata: {name: claims}
spec:
  workflow: claims
  cases:
    - id: urgent
      input: urgent
      mocks:
        check: {signal: "true"}  # always
      expected: {must_call: [check, checkout]}`;

describe("renaming and rewiring a commented file of 40 steps, with CRLF and a byte order mark", () => {
  let scratch, editor, page, graph, inspector;
  let expected = WRITTEN;
  const onDisk = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

  /** Saves from the canvas. The file then differs in these places, and in no other byte. */
  async function changesOnly(...replacements) {
    for (const [before, after] of replacements) {
      assert.equal(expected.split(before).length, 2, before);
      expected = expected.replace(before, after);
    }
    await eventually(async () => {
      await page.keyboard.press("Control+s");
      assert.equal(readFileSync(join(editor.folder, FILE), "utf8"), onDisk(expected));
    });
  }

  before(async () => {
    scratch = await temporaryFolder();
    writeFileSync(join(scratch, FILE), onDisk(WRITTEN));
    editor = await openWorkbench({ folder: scratch, file: FILE });
    page = editor.page;
    await editor.command("View: Close Primary Side Bar");
    await editor.lens("Show Graph").click();
    graph = await editor.view("graph");
    inspector = graph.getByRole("complementary", { name: "Settings" });
  });
  after(async () => {
    await editor?.close();
    await removeFolder(scratch);
  });

  it("finds a step that is out of sight, and renames it where it is named", async () => {
    await button(graph, "Find a Step (Ctrl+F)").click();
    await editor.quickInput.getByPlaceholder("Go to a step").fill("check");
    await page.keyboard.press("Enter");
    await step(graph, "check").and(graph.locator(".selected:focus")).waitFor();
    await page.keyboard.press("F2");
    await inspector.getByLabel("Id", { exact: true }).and(graph.locator(":focus")).fill("triage");
    await page.keyboard.press("Enter");
    await changesOnly(
      ["id: check ", "id: triage "],
      ["{{steps.check}}", "{{steps.triage}}"],
      ["{{ steps.check }}", "{{ steps.triage }}"],
      ["check: {signal", "triage: {signal"],
      ["[check,", "[triage,"],
    );
  });

  it("changes a route in the form", async () => {
    await inspector.getByLabel("Route for false").selectOption("stage_22");
    // Two ways now lead there, so the checker wants the one that was unwritten spelled out.
    await changesOnly(
      ["false: stage_21 ", "false: stage_22 "],
      [" 21'\n", " 21'\n      routes: { default: stage_22 }\n"],
    );
    await inspector.getByLabel("Route for true").selectOption("stage_21");
    await changesOnly(['true:  "checkout"', 'true:  "stage_21"']);
  });

  it("adds a route by dragging from a port", async () => {
    await step(graph, "triage").locator(".port", { hasText: "error" }).hover();
    await page.mouse.down();
    const { x, y, width, height } = await step(graph, "stage_21").boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2, { steps: 6 });
    await page.mouse.up();
    await changesOnly(["# everyone else\n", "# everyone else\n        error: stage_21\n"]);
  });
});
