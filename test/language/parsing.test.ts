import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseAllDocuments } from "yaml";
import { checkFile } from "../../language/project/check.ts";
import { Project } from "../../language/project/project.ts";
import { convert, noAnchors } from "../../language/yaml/convert.ts";
import { parseYaml } from "../../language/yaml/parse.ts";
import { childrenOf, type Located, locateRoot } from "../../language/yaml/tree.ts";
import { brokenText, edit, edited, runs, sample } from "./broken-text.ts";

/** A block collection's end is left out: the comments after it may count to it or to its parent. */
function placesIn(located: Located): unknown[] {
  const { path, start, end, key, node } = located;
  const isBlock = (node.entries ?? node.items) && !node.flow;
  return [
    {
      path: path.join("."),
      start,
      end: isBlock ? undefined : end,
      key: key?.start === key?.end ? undefined : key,
    },
    ...childrenOf(located).flatMap(placesIn),
  ];
}

describe("parsing item by item", () => {
  it("gives the values, places and errors of a parse of the whole file", () =>
    fc.assert(
      fc.property(brokenText, (written) => {
        const text = written.replaceAll(/\r(?!\n)/g, "\n");
        const { documents } = parseYaml(text);
        const problems = documents.flatMap((document) => document.problems);
        const whole = parseAllDocuments(text, { schema: "core", uniqueKeys: false, resolveKnownTags: false });
        if (whole.some(({ errors }) => errors.length > 0)) return assert.notDeepEqual(problems, []);
        const context = { text, place: (offset: number) => offset, problems: [] };
        const roots = whole.map(
          ({ contents }) => contents && convert(contents, { ...context, anchors: noAnchors() }, 0),
        );
        if (context.problems.length > 0 || whole.some(({ warnings }) => warnings.length > 0)) return;
        assert.deepEqual(problems, []);
        for (const [index, root] of roots.entries()) {
          if (!root) continue;
          const ours = documents[index]?.root;
          assert.deepEqual(ours?.value, root.value);
          assert.deepEqual(placesIn(locateRoot(ours)), placesIn(locateRoot(root)));
        }
      }),
      runs(1500),
    ));

  it("finds after each edit what a fresh check finds", () =>
    fc.assert(
      fc.property(sample, fc.array(fc.tuple(edit, fc.boolean()), { maxLength: 6 }), (original, edits) => {
        const check = (project: Project, text: string) =>
          checkFile(project.set("/a.agent.yaml", text), project);
        const kept = new Project("/", {});
        let text = original;
        check(kept, text);
        for (const [change, undoesEarlier] of edits) {
          text = edited(undoesEarlier ? original : text, change);
          assert.deepEqual(check(kept, text), check(new Project("/", {}), text));
        }
      }),
      runs(200),
    ));
});
