import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { workflowIn } from "../../language/project/snapshot.ts";
import { openFile, snapshotOf } from "../../runner/host.ts";
import { importInto } from "../../server/import/import-into.ts";
import { project } from "./project.ts";

/** Other people's files, which are read where they lie. */
export const CORPUS = fileURLToPath(new URL("../../../shared/corpus/", import.meta.url));

/** The project made of a path or of `{name: text}`. It must check, but for variables that are not set. */
export async function imported(source, environment = {}) {
  const folder = project({}, environment);
  const result = await importInto(typeof source === "string" ? source : project(source).root, folder.root);
  assert.deepEqual(
    result.problems.filter(({ code }) => code !== "unset-variable"),
    [],
  );
  return {
    ...folder,
    written: result.written,
    report: result.report.map(({ line, verdict, message }) => `${line} ${verdict}: ${message}`).join("\n"),
    read: (name) => readFileSync(join(folder.root, name), "utf8"),
    async run(name, input, options = {}) {
      const opened = await openFile(join(folder.root, `${name}.agent.yaml`), folder.root, folder.host);
      const snapshot = await snapshotOf(workflowIn(opened.file, opened.project, name), opened.project);
      return (await folder.runs()).start(snapshot, { input, ...options });
    },
  };
}
