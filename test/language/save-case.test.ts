import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { caseFromRun } from "../../client/evaluation/case-from-run.ts";
import { addCaseTo } from "../../language/project/add-case.ts";
import { Project } from "../../language/project/project.ts";
import { applyEdits } from "../../language/yaml/edits.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import { resultsIn } from "../support/suites.ts";

const ECHO = workflow("- { id: echo, kind: Template, template: hi }");

function added(text, testCase) {
  const held = new Project("/p", {});
  const [first] = held.set("/p/main.agent.yaml", text).documents;
  const { edits, place } = addCaseTo(first, testCase, held);
  return { text: applyEdits(text, edits), value: place.located.node.value };
}

describe("saving a run as a test case", () => {
  const testCase = { id: "a", expected: { must_call: ["echo"] } };

  it("inserts after the last case, in the file's own indentation and line endings", () => {
    const head = `${ECHO}---\nkind: Tests\nmetadata: { name: t }\nspec:\n  workflow: main\n  cases:\n  - id: a # mine\n    input: |\n      text`;
    const tail = "\n\n  # Keep it high.\n  gate: 1\n";
    const crlf = (text) => text.replaceAll("\n", "\r\n");
    assert.equal(
      added(crlf(head + tail), testCase).text,
      crlf(`${head}\n  - id: a_2\n    expected:\n      must_call: [echo]${tail}`),
    );
  });

  it("extends a list in brackets, and refuses broken YAML", () => {
    const listed = (cases) => ECHO + document("Tests", "t", `workflow: main\ncases: ${cases}`);
    assert.match(added(listed("[{ id: b }]"), testCase).text, /\[\{ id: b \}, \{ id: a, .*\}\]\n$/);
    assert.throws(() => added(listed('[{ id: b }]\ngate: "'), testCase), /cannot be added/);
  });

  it("keeps any input as it was", () => {
    const awkward = fc.string({
      unit: fc.constantFrom("\n", "\r", " ", "---", "#", ": ", "{{", '"', "é", "\t", "no", "1"),
    });
    const withTests = added(ECHO.trimEnd(), testCase).text;
    void fc.assert(
      fc.property(
        fc.oneof(awkward, fc.array(awkward), fc.dictionary(awkward, awkward, { noNullPrototype: true })),
        (input) => assert.deepEqual(added(withTests, { id: "b", input }).value, { id: "b", input }),
      ),
      { seed: 1 },
    );
  });

  it("gives a case that passes with no person and no write, and holds no credential", async () => {
    let writes = 0;
    const server = await kept(startServer(() => ({ status: 200, body: `paid ${++writes}` })));
    const steps = workflow(`
      - { id: review, kind: HumanInTheLoop, human: { message: Pay? }, routes: { approved: pay, rejected: END } }
      - { id: pay, kind: APICall, http: { connection: shop, url: /pay, method: POST } }
    `);
    const shop = document(
      "Connection",
      "shop",
      `type: http\nurl: ${server.url}\nheaders: { authorization: "\${KEY}" }`,
    );
    const folder = project(steps + shop, { KEY: "very-secret-key" });
    const { run_id, approvals } = await folder.run("Pay with very-secret-key", { allowSideEffects: true });
    const runs = await folder.runs();
    await runs.decide(approvals[0].id, "approved");

    const saved = caseFromRun(await runs.trace(run_id));
    assert.deepEqual(saved, {
      id: "pay-with-masked",
      input: "Pay with [masked]",
      mocks: { review: { signal: "approved" }, pay: { result: "paid 1" } },
      expected: { must_call: ["review", "pay"], equals: "paid 1" },
    });
    folder.write(
      "main.agent.yaml",
      added(readFileSync(join(folder.root, "main.agent.yaml"), "utf8"), saved).text,
    );
    assert.deepEqual([(await resultsIn(folder))[0].failures, writes], [[], 1]);
  });
});
