import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checkFile } from "../../language/project/check.ts";
import { Project } from "../../language/project/project.ts";
import { runs } from "./broken-text.ts";

const named = (kind: string, name: string, spec: string) =>
  `kind: ${kind}\nmetadata: { name: ${name} }\nspec:\n${spec}\n`;
const flowName = fc.constantFrom("one", "two", "three");
const word = fc.constantFrom("a", "b", "c");

const step = fc
  .tuple(word, word, flowName, fc.nat(4))
  .map(([id, other, callee, kind]) =>
    [
      `kind: Subflow, subflow: { workflow: ${callee} }`,
      `kind: Response, response: { ${other}: 1 }`,
      `kind: Template, template: "{{ previous.${other} }}"`,
      `kind: AutonomousAgent, agent: { model: ${other}, tools: [{ ref: ${other} }] }`,
      `kind: Router, when: "steps.${other}", routes: { true: ${other}, false: END }`,
    ]
      .map((rest) => `  - { id: ${id}, ${rest} }`)
      .at(kind),
  );
const testCase = fc
  .tuple(word, word, fc.nat(3))
  .map(([id, other, kind]) =>
    [
      `expected: { must_call: [${other}] }`,
      `expected: { when: "steps.${other}.a" }`,
      `mocks: { ${other}: { signal: true } }, expected: { contains: [x] }`,
      `mocks: { ${id}: { turns: [{ call: ${other} }] } }, expected: { tool_order: [${other}] }`,
    ]
      .map((rest) => `  - { id: ${id}, input: x, ${rest} }`)
      .at(kind),
  );
const listOf = (item) => fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => items.join("\n"));
const text = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .tuple(flowName, listOf(step))
      .map(([name, steps]) => named("Workflow", name, `  steps:\n${steps}`)),
  },
  {
    weight: 3,
    arbitrary: fc
      .tuple(flowName, listOf(testCase))
      .map(([name, cases]) => named("Tests", "tests", `  workflow: ${name}\n  cases:\n${cases}`)),
  },
  word.map((name) => named("AgentModel", name, "  provider: mock")),
  fc.constant(undefined),
);

describe("a project that is edited file by file", () => {
  it("finds in every file, after each edit, what a fresh project finds", () =>
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(3), text), { minLength: 12, maxLength: 12 }), (edits) => {
        const findings = (project: Project, paths: string[]) =>
          Object.fromEntries(paths.map((path) => [path, checkFile(project.files.get(path), project)]));
        const kept = new Project("/", {});
        for (const [number, written] of edits) {
          if (written === undefined) kept.delete(`/${number}.agent.yaml`);
          else kept.set(`/${number}.agent.yaml`, written);
          const fresh = new Project("/", {});
          for (const file of kept.files.values()) fresh.set(file.path, file.text);
          // In another order too, since the first file that is checked fills the caches for the others.
          const paths = [...kept.files.keys()];
          assert.deepEqual(findings(kept, paths), findings(fresh, paths.toReversed()));
        }
      }),
      runs(30),
    ));
});
