import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PAGES } from "../support/yaml-blocks.ts";

for (const page of PAGES) {
  describe(page, () => {
    const text = readFileSync(page, "utf8");

    it("links only to files that exist", () => {
      const targets = Array.from(text.matchAll(/\]\((?!https?:)([^)#]+)/g), ([, target]) =>
        join(dirname(page), target),
      );
      assert.deepEqual(
        targets.filter((target) => !existsSync(target)),
        [],
      );
    });
  });
}
