import { join } from "node:path";
import { openFile } from "../../runner/host.ts";
import { runSuites, testsIn } from "../../runner/testing/run-suites.ts";
import { Suite } from "../../runner/testing/suite.ts";
import { document } from "./project.ts";

/** A `Tests` document for the workflow `main`. */
export function tests(spec) {
  return document("Tests", "suite", JSON.stringify({ workflow: "main", ...spec }));
}

export async function suiteIn({ root, host }) {
  const { project, file } = await openFile(join(root, "main.agent.yaml"), root, host);
  return Suite.of(testsIn(file, project)[0], project, host);
}

export async function resultsIn(folder, options = {}) {
  return (await runSuites([await suiteIn(folder)], options)).cases;
}
