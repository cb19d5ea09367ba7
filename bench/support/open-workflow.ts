import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Json } from "../../language/json.ts";
import { workflowIn } from "../../language/project/snapshot.ts";
import { localHost, openFile, snapshotOf } from "../../runner/host.ts";
import { Runs } from "../../runner/runs.ts";

/** Saves the text in the current folder, and gives a function that runs it on the store there. */
export async function openWorkflow(text: string): Promise<(input: Json) => Promise<Json>> {
  const [path, host] = [resolve("bench.agent.yaml"), localHost()];
  await writeFile(path, text);
  const { project, file } = await openFile(path, process.cwd(), host);
  const snapshot = await snapshotOf(workflowIn(file, project, undefined), project);
  const runs = await Runs.open(project.root, host);
  return async (input) => {
    const { status, output, error } = await runs.start(snapshot, { input });
    assert.equal(status, "completed", error?.message);
    return output;
  };
}
