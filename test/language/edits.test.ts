import assert from "node:assert/strict";
import * as fc from "fast-check";
import { copySteps } from "../../language/edits/clipboard.ts";
import { editWorkflow } from "../../language/edits/edit-workflow.ts";
import { destinationsOf } from "../../language/edits/routes.ts";
import { valueAt } from "../../language/json.ts";
import { SourceFile } from "../../language/project/source-file.ts";
import { STEP_KINDS } from "../../language/steps/registry.ts";
import { applyEdits } from "../../language/yaml/edits.ts";

const read = (text) => new SourceFile("/project/main.agent.yaml", text);
const documentOf = (text) => read(text).documents[0];
function edited(text, ...changes) {
  const file = read(text);
  return applyEdits(text, editWorkflow(file, file.documents[0], changes).edits);
}

const HEAD = "kind: Workflow\nmetadata:\n  name: main\nspec:\n  steps:\n";
const flowStep = (id, more = "") => `    - { id: ${id}, kind: Template, template: x${more} }\n`;
const [A, B, C] = ["a", "b", "c"].map((id) => flowStep(id));
const NEW = '    - id: template\n      kind: Template\n      template: "{{ previous }}"\n';
const check = (before, change, after) => assert.equal(edited(HEAD + before, change), HEAD + after);
const block = (value) => `    - id: a\n      kind: Template\n      template:${value}\n`;
const setTemplate = (value) => ({ type: "set", step: "a", path: ["template"], value });

describe("edits from the canvas", () => {
  it("add a valid step of every kind, to an empty list too", () => {
    for (const kind of STEP_KINDS) {
      for (const text of [HEAD + A, HEAD, `${HEAD.trimEnd()} []\n`]) {
        const { step } = documentOf(edited(text, { type: "add", kind })).workflow.nodes.at(-1);
        assert.deepEqual([step.kind, step.findings], [kind, []]);
      }
    }
  });

  it("put a step between two others without writing a route", () =>
    check(A + B, { type: "add", kind: "Template", from: { step: "a", signal: "default" } }, A + NEW + B));

  it("keep the last step from running on into a loose one", () =>
    check(A, { type: "add", kind: "Template" }, flowStep("a", ", routes: { default: END }") + NEW));

  it("keep a step's way on when a failure's handler is put after it", () =>
    check(
      A + B,
      { type: "add", kind: "Template", from: { step: "a", signal: "error" } },
      `${flowStep("a", ", routes: { error: template, default: b }")}${NEW}      routes: { default: END }\n${B}`,
    ));

  it("end the path that led to a deleted step", () =>
    check(A + B + C, { type: "delete", steps: ["b"] }, flowStep("a", ", routes: { default: END }") + C));

  it("write out a route that the checker would ask for", () =>
    check(
      A + B + C,
      { type: "route", step: "a", signal: "error", to: ["c"] },
      flowStep("a", ", routes: { error: c }") + flowStep("b", ", routes: { default: c }") + C,
    ));

  it("keep quotes, comments and the indentation of a block of text", () => {
    check(block(" 'old' # why"), setTemplate("it's"), block(" 'it''s' # why"));
    check(block(" old # why"), setTemplate("one\ntwo"), block(" |- # why\n        one\n        two"));
    check(block(" | # why\n           old"), setTemplate("new\n"), block(" | # why\n           new"));
  });

  it("move steps and lay them out again, back to the same bytes", () => {
    const moved = edited(HEAD + A, { type: "move", positions: { a: { x: 8.2, y: -0.1 } } });
    assert.equal(moved, HEAD.replace("spec:", "  layout:\n    a: { x: 8, y: 0 }\nspec:") + A);
    assert.equal(edited(moved, { type: "autoLayout" }), HEAD + A);
  });

  it("paste with inner routes and fresh ids", () => {
    const text = HEAD + A + '    - { id: b, kind: Template, template: "{{ steps.a }} a" }\n' + C;
    const copied = copySteps(text, documentOf(text), ["b", "a"]);
    assert.deepEqual(documentOf(edited(text, { type: "paste", text: copied })).spec.steps.slice(3), [
      { id: "a_2", kind: "Template", template: "x", routes: { default: "b_2" } },
      { id: "b_2", kind: "Template", template: "{{ steps.a_2 }} a", routes: { default: "END" } },
    ]);
    assert.throws(() => edited(text, { type: "paste", text: "hello" }), /holds no steps/);
  });

  const COMMENTED = `    # Why it is first.
    - id: a # short
      kind: Template
      # Above a key.
      template: 'x'
      # The last word.
`;
  const COPY = COMMENTED.replace("'x'\n", "'x'\n      routes: { default: END }\n");
  const pasted = (from, ids, into) =>
    edited(into, { type: "paste", text: copySteps(from, documentOf(from), ids) });

  it("paste steps with their comments and quotes, in the file's own line endings", () => {
    const crlf = (text) => text.replaceAll("\n", "\r\n");
    const text = HEAD + COMMENTED + B;
    const after =
      HEAD + COMMENTED + flowStep("b", ", routes: { default: END }") + COPY.replace("id: a", "id: a_2");
    assert.equal(pasted(text, ["a"], crlf(text)), crlf(after));
    assert.equal(pasted(crlf(text), ["a"], text), after);
    for (const empty of [HEAD, `${HEAD.trimEnd()} []\n`])
      assert.equal(pasted(text, ["a"], empty), HEAD + COPY);
  });

  it("paste the value of an alias whose anchor stays behind", () => {
    const text = HEAD + block(" &t shared").replace("id: a", "id: b") + block(" *t");
    assert.equal(documentOf(pasted(text, ["a"], HEAD + C)).spec.steps[1].template, "shared");
  });

  it("leave a step its last comment when another is added after it", () =>
    check(
      COMMENTED,
      { type: "add", kind: "Template", from: { step: "a", signal: "default" } },
      COMMENTED + NEW,
    ));

  it("give an agent a tool, and take it away with its step", () => {
    const text = `${HEAD}    - id: a\n      kind: AutonomousAgent\n      agent:\n        steering: Go\n${B}`;
    const withTool = edited(text, { type: "add", kind: "Template", from: { step: "a" } });
    assert.equal(withTool, text.replace(B, `        tools:\n          - ref: template\n${NEW}${B}`));
    assert.equal(edited(withTool, { type: "delete", steps: ["template"] }), text);
    assert.throws(
      () => edited(text, { type: "add", kind: "Router", from: { step: "a" } }),
      /cannot be a tool/,
    );
  });

  it("end the path of a step that stops being a tool", () => {
    const agent = (tools) => `    - { id: a, kind: AutonomousAgent, agent: { steering: Go${tools} }`;
    check(
      `${agent(", tools: [{ ref: b }]")} }\n${B}${C}`,
      { type: "removeTool", agent: "a", tool: "b" },
      `${agent("")}, routes: { default: c } }\n${flowStep("b", ", routes: { default: END }")}${C}`,
    );
  });

  it("change an alias alone, and refuse to change what it shares", () => {
    const other = (value) => block(value).replace("id: a", "id: b");
    check(other(" &t x") + block(" *t"), setTemplate("y"), other(" &t x") + block(" y"));
    assert.throws(() => edited(HEAD + block(" &t x") + other(" *t"), setTemplate("y")), /anchor/);
    assert.throws(() => edited(`${HEAD}    - { id: a`, setTemplate("y")), /has an error/);
  });

  const IDS = ["a", "b", "c", "d"];
  const id = fc.constantFrom(...IDS);
  const STYLES = [
    (name, to) => [`- { id: ${name}, kind: Template, template: 'x'${to ? `, routes: {error: ${to}}` : ""} }`],
    (name, to) => [
      `- id: "${name}"   # own ${name}`,
      "  kind: Template",
      ...(to ? ["  routes:", `     default: [${to}]`] : []),
      "  template: |",
      "      # text",
      "      more",
    ],
    (name, to) => [
      `-   title: T`,
      `    id: ${name}`,
      "    kind: Template",
      "    template:",
      "    - one",
      ...(to ? ["    routes: {", `      error: ${to}, # why`, "      default: END", "    }"] : []),
    ],
  ];
  const files = fc
    .record({
      steps: fc.array(fc.tuple(fc.constantFrom(...STYLES), fc.option(id)), { minLength: 4, maxLength: 4 }),
      indent: fc.constantFrom("  ", "    ", "       "),
      gap: fc.constantFrom([], [""]),
      lineBreak: fc.constantFrom("\n", "\r\n"),
      start: fc.constantFrom("", "\uFEFF", "# top\n---\n"),
      end: fc.constantFrom("", "\n", "\n# end\n---\nkind: AgentModel\n"),
    })
    .map(({ steps, indent, gap, lineBreak, start, end }) => {
      const texts = steps.map(([style, to], at) =>
        style(IDS[at], to)
          .map((line) => indent + line)
          .join("\n"),
      );
      const body = texts.flatMap((text, at) => [...gap, `${indent}# above ${at}`, text]).join("\n");
      const native = (text) => text.replaceAll("\n", lineBreak);
      return {
        text: native(start + HEAD + body + end),
        texts: texts.map(native),
        lineBreak,
        start: native(start),
      };
    });
  const value = fc.oneof(
    fc.string({ unit: fc.constantFrom(..."a #:'\"\n-{}[],|>&*é\t0") }),
    fc.jsonValue({ maxDepth: 2 }).map((json) => JSON.parse(JSON.stringify(json))),
    fc.constant(undefined),
  );
  const signal = fc.constantFrom("default", "error");
  const changes = fc.oneof(
    fc.record({
      type: fc.constant("add"),
      kind: fc.constantFrom(...STEP_KINDS),
      from: fc.option(fc.record({ step: id, signal }), { nil: undefined }),
    }),
    fc.record({ type: fc.constant("delete"), steps: fc.uniqueArray(id, { maxLength: 3 }) }),
    fc.record({ type: fc.constant("route"), step: id, signal, to: fc.uniqueArray(id, { maxLength: 2 }) }),
    fc.record({ type: fc.constant("set"), step: id, path: fc.constantFrom(["template"], ["title"]), value }),
    id.map((step) => ({ type: "move", positions: { [step]: { x: 1, y: 2 } } })),
    fc.constant({ type: "paste", text: A + B }),
  );

  it("leave every other step's bytes and way on alone, however the file is written", async () => {
    const property = fc.property(files, changes, ({ text, texts, lineBreak, start }, change) => {
      const result = edited(text, change);
      const [before, after] = [documentOf(text), documentOf(result)];
      assert.ok(result.startsWith(`${start}kind: Workflow`));
      assert.doesNotMatch(result.replaceAll(lineBreak, ""), /[\r\n]/);
      const comments = (all) => all.match(/# (above \d|end)/g);
      assert.deepEqual(comments(result), comments(text));
      if (change.type === "set")
        assert.deepEqual(valueAt(after.workflow.byId.get(change.step).step.value, change.path), change.value);
      for (const [at, old] of before.workflow.nodes.entries()) {
        const node = after.workflow.byId.get(old.id);
        assert.equal(node === undefined, change.steps?.includes(old.id) === true);
        if (!node) continue;
        if (JSON.stringify(node.step.value) === JSON.stringify(old.step.value))
          assert.ok(result.includes(texts[at]));
        const asked = change.from ?? change;
        if (asked.step === old.id && asked.signal !== "error") continue;
        const meant = destinationsOf(old.routes.get("default")).map((to) =>
          change.steps?.includes(to) ? "END" : to,
        );
        assert.deepEqual(destinationsOf(node.routes.get("default")), meant);
      }
    });
    await fc.assert(property, { seed: 6, numRuns: 600 });
  });
});
