import assert from "node:assert/strict";
import { parseAllDocuments } from "yaml";
import { checkFile } from "../../language/project/check.ts";
import { applyEdits } from "../../language/yaml/edits.ts";
import { assertMarks, inEachForm } from "./fixture.ts";

/**
 * The project has exactly the marked problems. Each quick fix must give valid YAML without its problem, and
 * `fixed` names the changes that the fixes make, in order, as the text before and after.
 */
export function checkProblems(source: string, ...fixed: [before: string, after: string][]): void {
  inEachForm(source, (fixture) => {
    const { project } = fixture;
    assertMarks(fixture, (file) =>
      checkFile(file, project).map((problem) => ({
        ...problem,
        label: `${problem.code}: ${problem.message}`,
      })),
    );
    const expected = [...fixed];
    for (const file of Array.from(project.files.values())) {
      for (const { fix, code, message, start } of checkFile(file, project)) {
        if (!fix) continue;
        const text = applyEdits(file.text, fix.edits);
        const change = expected.shift();
        assert.ok(change, `The fix "${fix.title}" was not expected. It gives:\n${text}`);
        const lineBreak = file.text.includes("\r\n") ? "\r\n" : "\n";
        const [before = "", after = ""] = change.map((part) => part.replaceAll("\n", lineBreak));
        const { start: from, end: to } = fix.edits[0];
        const at = file.text.lastIndexOf(before, Math.max(from, to - 1));
        assert.equal(text, applyEdits(file.text, [{ start: at, end: at + before.length, text: after }]));
        assert.deepEqual(
          parseAllDocuments(text).flatMap(({ errors }) => errors),
          [],
        );
        const left = checkFile(project.set(file.path, text), project);
        assert.ok(
          !left.some((other) => other.code === code && other.message === message && other.start === start),
        );
        project.set(file.path, file.text);
      }
    }
    assert.deepEqual(expected, [], "These fixes were not offered.");
  });
}
