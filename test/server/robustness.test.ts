import assert from "node:assert/strict";
import * as fc from "fast-check";
import { UserError } from "../../language/problems.ts";
import { checkFile } from "../../language/project/check.ts";
import { Project } from "../../language/project/project.ts";
import type { SourceFile } from "../../language/project/source-file.ts";
import { complete } from "../../server/features/completion/complete.ts";
import { documentSymbols } from "../../server/features/document-symbols.ts";
import { hover } from "../../server/features/hover.ts";
import { references } from "../../server/features/navigation.ts";
import { outlineOf } from "../../server/features/outline.ts";
import { graphOf } from "../../server/features/picture.ts";
import { quickFixes } from "../../server/features/quick-fixes.ts";
import { renameInYaml } from "../../server/features/rename.ts";
import { semanticTokens } from "../../server/features/semantic-tokens.ts";
import { brokenText, runs } from "../language/broken-text.ts";
import { spanIn } from "./edits.ts";

/** Looks through a whole answer. An editor throws on a symbol whose name lies outside it. */
function assertRangesFit(file: SourceFile, answer: unknown): void {
  JSON.stringify(answer, (_key, value) => {
    if (value?.start?.line !== undefined) {
      const { start, end } = spanIn(file, value);
      assert.deepEqual({ start: file.positionAt(start), end: file.positionAt(end) }, value);
      assert.ok(start >= 0 && start <= end, JSON.stringify(value));
    }
    if (value?.selectionRange) {
      const [whole, name] = [spanIn(file, value.range), spanIn(file, value.selectionRange)];
      assert.ok(whole.start <= name.start && name.end <= whole.end, JSON.stringify(value));
    }
    return value;
  });
}

function unlessRefused(work: () => unknown): unknown {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

describe("broken text", () => {
  const cutShort = fc.tuple(brokenText, fc.nat(3000)).map(([text, length]) => text.slice(0, length));
  const texts = fc.oneof(
    { arbitrary: brokenText, weight: 6 },
    { arbitrary: cutShort, weight: 3 },
    { arbitrary: fc.string(), weight: 1 },
  );

  it("makes no feature throw, or point outside the text", () =>
    fc.assert(
      fc.property(
        texts,
        fc.array(fc.noBias(fc.nat(100_000)), { minLength: 3, maxLength: 3 }),
        (text, places) => {
          const project = new Project("/", {});
          const file = project.set("/a.agent.yaml", text);
          const opened = { project, file };
          const problems = checkFile(file, project);
          for (const { start, end } of problems) assert.ok(start >= 0 && start <= end && end <= text.length);
          const whole = { start: file.positionAt(0), end: file.positionAt(text.length) };
          const offsets = [
            ...places.map((place) => place % (text.length + 1)),
            problems[0]?.end ?? text.length,
          ];
          assert.ok(semanticTokens(opened).data.every((number) => number >= 0));
          assertRangesFit(file, [
            documentSymbols(opened),
            outlineOf(opened),
            graphOf(opened, "", 0),
            quickFixes(opened, "", whole),
            offsets.map((offset) => [
              complete(opened, offset, { snippets: true, retriggers: true }),
              hover(opened, offset),
              references(opened, offset, true),
              unlessRefused(() => renameInYaml(opened, offset, "renamed")),
            ]),
          ]);
        },
      ),
      runs(300),
    ));
});
