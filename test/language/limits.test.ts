import assert from "node:assert/strict";
import { checkFile } from "../../language/project/check.ts";
import { Project } from "../../language/project/project.ts";

const HEAD = "kind: Workflow\nmetadata: { name: flow }\nspec:\n  steps:\n";

function problemsIn(text: string) {
  const project = new Project("/", {});
  return checkFile(project.set("/flow.agent.yaml", text), project);
}

function assertRefused(text: string, message: RegExp): void {
  const problems = problemsIn(text);
  assert.deepEqual(
    problems.map(({ code }) => code),
    ["too-large"],
  );
  assert.match(problems[0].message, message);
}

function lines(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
}

describe("limits", () => {
  it("refuses a file over 10 MB", () => assertRefused(`${HEAD}# ${"é".repeat(5_300_000)}`, /10 MB/));

  it("refuses aliases that multiply", () => {
    const levels = lines(
      30,
      (level) => `      l${level + 1}: &l${level + 1} [*l${level}, *l${level}, *l${level}]`,
    );
    assertRefused(
      `${HEAD}  - id: bomb\n    kind: Template\n    template:\n      l0: &l0 text\n${levels}`,
      /aliases/,
    );
  });

  it("refuses deep nesting, in brackets or in dashes", () => {
    assertRefused(`${HEAD}  - template: ${"[".repeat(3_000_000)}`, /nest/);
    assertRefused(`${HEAD}  ${"- ".repeat(400_000)}x`, /nest/);
    assertRefused(`${HEAD}  - template: ${"[".repeat(101)}${"]".repeat(101)}`, /nest/);
  });

  it("refuses too many steps", () =>
    assertRefused(HEAD + lines(20_001, () => "  - { id: a }"), /20,000 steps/));

  it("counts inline steps too", () => {
    const inline = lines(20_000, () => "      - { id: a }");
    assertRefused(`${HEAD}  - id: each\n    kind: Map\n    map:\n      steps:\n${inline}`, /20,000 steps/);
  });

  it("counts the values of very many inline steps before it builds any, but not the signs in a text", () => {
    // Building them would stop at the nesting, with another message.
    const inline = lines(170_000, () => "      - { id: a, kind: Note }");
    const deep = "[".repeat(300) + "]".repeat(300);
    assertRefused(
      `${HEAD}  - id: each\n    title: ${deep}\n    map:\n      steps:\n${inline}`,
      /500,000 values/,
    );
    assert.deepEqual(
      problemsIn(`${HEAD}  - { id: a, kind: Template, template: "${"- :,".repeat(300_000)}" }`),
      [],
    );
  });

  it("takes 500,000 values, with those of aliases, and refuses one more, in whichever document", () => {
    const list = (count: number, item: string) => `[${Array(count).fill(item).join()}]`;
    const flow = (name: string, more: number) =>
      `${HEAD.replace("name: flow", `name: ${name}`)}  - { id: a, kind: Template, template: [&row ${list(999, "x")}, ${list(248, "*row")}, ${list(more, "x")}] }\n`;
    // Each document has 249,012 values and `more`.
    assert.deepEqual(problemsIn(`${flow("a", 988)}---\n${flow("b", 988)}`), []);
    assertRefused(`${flow("a", 988)}---\n${flow("b", 989)}`, /500,000 values/);
  });

  it("counts each {{ }} as a value, and takes 20,000 in one text", () => {
    const withTags = (count: number) =>
      `${HEAD}  - id: a\n    kind: Template\n    template: |\n      ${"{{input}}".repeat(count)}`;
    assert.deepEqual(problemsIn(withTags(20_000)), []);
    assertRefused(withTags(20_001), /at most 20,000/);
    assertRefused(withTags(500_000), /500,000 values/);
  });

  it("refuses too many lines or documents", () => {
    assertRefused(HEAD + "\n".repeat(1_000_000), /1,000,000 lines/);
    assertRefused(HEAD + "---\n".repeat(10_000), /10,000 documents/);
  });

  it("takes tags 100 deep, and refuses deeper ones, however deep", () => {
    const nested = (depth: number) =>
      `${HEAD}  - { id: a, kind: Template, template: "${"{% if input %}".repeat(depth)}x${"{% endif %}".repeat(depth)}" }`;
    assert.deepEqual(problemsIn(nested(100)), []);
    for (const depth of [101, 9000]) assertRefused(nested(depth), /more than 100 deep/);
  });

  it("suggests the right step for each of thousands of misspelt routes", () => {
    const text =
      HEAD +
      lines(3000, (index) => `  - { id: review_${index}, kind: Join, routes: { default: reveiw_${index} } }`);
    const fixes = problemsIn(text).map(({ fix }) => fix?.edits[0]?.text);
    assert.deepEqual(
      fixes,
      Array.from({ length: 3000 }, (_, index) => `review_${index}`),
    );
  });
});
