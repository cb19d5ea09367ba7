import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { checkFile } from "../../language/project/check.ts";
import { Project } from "../../language/project/project.ts";

for (const page of ["README.md", ...globSync("docs/*.md")]) {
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

    const documents = Array.from(text.matchAll(/```yaml\n(kind:.*?)```/gs), ([, yaml]) => yaml);
    if (documents.length === 0) return;
    it("shows only documents that have no problems", () => {
      const project = new Project("/docs", {});
      const files = documents.map((yaml, index) => project.set(`/docs/${index}.agent.yaml`, yaml));
      assert.deepEqual(
        files.flatMap((file) => checkFile(file, project)).filter(({ code }) => code !== "unset-variable"),
        [],
      );
    });
  });
}
