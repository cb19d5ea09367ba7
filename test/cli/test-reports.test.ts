import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import sax from "sax";
import { junitOf } from "../../cli/testing/junit.ts";
import { TestProgress } from "../../cli/testing/progress-bar.ts";
import { document, project, workflow } from "../support/project.ts";

/** A strict parser, which throws on anything malformed. */
function elementsOf(xml) {
  const parser = sax.parser(true);
  const elements = [];
  parser.onopentag = ({ name, attributes }) => elements.push({ tag: name, ...attributes });
  parser.write(xml).close();
  return elements;
}

const text =
  workflow(`
    - id: size
      kind: Router
      when: "contains: big"
      routes:
        true: nested
        false: small
    - { id: nested, kind: Subflow, subflow: { workflow: inner }, routes: { default: END, error: small } }
    - { id: small, kind: Response, response: small }`) +
  workflow(
    `
    - id: each
      kind: Map
      map: { over: [1, 2], steps: [{ id: size, kind: Template, template: "{{ item }}" }] }`,
    "",
    "inner",
  ) +
  document("Tests", "one", "workflow: main\ncases: [{ id: a, input: big, expected: { contains: 2 } }]") +
  document("Tests", "two", "workflow: main\ncases: [{ id: b, input: big, expected: { contains: 3 } }]");

describe("reports of tests", () => {
  it("counts steps and routes across suites, subflows and inline steps", async () => {
    const { json } = await project(text).cli("test", "--coverage", "--json");
    const counts = json.coverage.map(({ workflow: name, file, steps }) => [
      `${file} ${name}`,
      ...steps.map(
        ({ id, count, routes }) => `${id} ${count}: ${routes.map((one) => `${one.signal} ${one.count}`)}`,
      ),
    ]);
    assert.deepEqual(counts, [
      ["main.agent.yaml main", "size 2: true 2,false 0", "nested 2: default 2,error 0", "small 0: "],
      ["main.agent.yaml inner", "each 2: default 2", "size 4: default 4"],
    ]);
  });

  it("places what no case took, and writes JUnit that shows a broken file too", async () => {
    const made = project({
      "main.agent.yaml": text,
      "bad.agent.yaml": document("Tests", "bad", "workflow: none"),
    });
    const { stdout, stderr } = await made.cli("test", "--coverage", "--junit", "out/junit.xml");
    assert.match(stdout, /Coverage of main: 2 of 3 steps, 2 of 4 routes\n/);
    assert.match(stdout, /main.agent.yaml:11:9: "size" did not take false → small\n/);
    assert.match(stdout, /main.agent.yaml:13:9: "small" was not reached\n/);
    assert.doesNotMatch(stderr, /[\r░█]/);
    const [all, ...rest] = elementsOf(readFileSync(join(made.root, "out/junit.xml"), "utf8"));
    assert.deepEqual([all.tests, all.failures, all.errors], ["3", "1", "1"]);
    assert.deepEqual(
      rest.map(({ tag }) => tag).join(" "),
      "testsuite testcase testsuite testcase failure testsuite testcase error",
    );
  });

  it("writes valid XML whatever the text", () => {
    const awkward = fc.constantFrom(
      "]]>",
      "<a>",
      "&amp;",
      '"',
      "\0",
      "\u001B",
      "\uD800",
      "\uFFFF",
      "\n",
      "😀",
      "é",
    );
    return fc.assert(
      fc.property(fc.string({ unit: awkward }), (id) => {
        const failures = [
          { assertion: "equals", message: id, expected: id, actual: id, file: id, line: 1, column: 1 },
        ];
        const xml = junitOf([{ id, suite: id, file: id, status: "failed", failures, duration_ms: 1 }], [id]);
        const unwritable = /(?!\n)\p{Cc}|\p{Cs}|\uFFFF/gu;
        assert.equal(xml.match(unwritable), null);
        assert.equal(elementsOf(xml)[2].name, id.replaceAll(unwritable, "\uFFFD"));
      }),
      { seed: 1 },
    );
  });

  it("draws a bar on a terminal, and takes it away at the end", () => {
    const written = [];
    const progress = new TestProgress(
      { isTTY: true, columns: 80, write: (piece) => written.push(piece) },
      "xterm",
    );
    progress.begin(1);
    progress.add({ status: "failed" }, "✗ a");
    progress.begin(1);
    progress.end();
    assert.match(written[1], /✗ a\n█{12}░{12} 1\/2, 1 failed$/);
    assert.equal(written[2], "\r\u001B[2K");
  });
});
