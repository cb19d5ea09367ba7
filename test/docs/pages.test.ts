import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PAGES } from "../support/yaml-blocks.ts";

const anchorsOf = (page) =>
  Array.from(readFileSync(page, "utf8").matchAll(/^#+ (.+)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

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

    it("links only to headings that exist", () => {
      const links = Array.from(text.matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)\)/g));
      const broken = links.filter(
        ([, target, anchor]) => !anchorsOf(target ? join(dirname(page), target) : page).includes(anchor),
      );
      assert.deepEqual(
        broken.map(([link]) => link),
        [],
      );
    });
  });
}
