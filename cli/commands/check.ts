import * as fs from "node:fs/promises";
import { checkOrHint } from "../../language/import/hint.ts";
import type { Problem } from "../../language/problems.ts";
import { formatReport, type Report, reportOf } from "../../language/project/check.ts";
import { caseFileProblems, testsWithCaseFiles } from "../../language/project/check-case-files.ts";
import {
  EXIT,
  type ExitCode,
  type Printing,
  paint,
  plural,
  print,
  printJson,
  shownPath,
  tally,
} from "../output.ts";
import { type Target, targetsOf } from "../targets.ts";

const STYLES = { error: "red", warning: "yellow", info: "blue" } as const;

/** No failure, since a commit hook passes whichever YAML files have changed. */
const NOTHING =
  'Nothing was checked. A document is read if its file ends in ".agent.yaml", or if it has a kind such as "kind: Workflow" and no "apiVersion".';

async function problemsIn({ file, project }: Target): Promise<Problem[]> {
  const problems = checkOrHint(file, project);
  const filed = testsWithCaseFiles(file, project, problems).map(async (tests) => {
    const { readCaseFile } = await import("../../language/project/case-file.ts");
    return readCaseFile(tests, project, fs).then(
      () => [],
      (error: Error) => caseFileProblems(tests, project, error.message),
    );
  });
  return [...problems, ...(await Promise.all(filed)).flat()];
}

export async function check(paths: string[], { json }: Printing): Promise<ExitCode> {
  const targets = await targetsOf(paths);
  const reports: Report[] = [];
  for (const target of targets) {
    const shown = shownPath(target.file.path);
    for (const problem of await problemsIn(target))
      reports.push({ ...reportOf(target.file, problem), file: shown });
  }
  if (json) printJson(reports);
  else {
    const lines = reports.map((report) =>
      formatReport(report).replace(` ${report.severity}:`, (word) => paint(STYLES[report.severity], word)),
    );
    const count = targets.filter(({ file }) => file.fault ?? file.documents.length > 0).length;
    const found = reports.length === 0 ? "No problems" : tally(reports);
    const isEmpty = count === 0 && reports.length === 0;
    print([...lines, isEmpty ? NOTHING : `${found} in ${plural(count, "file")}.`].join("\n"));
  }
  return reports.some(({ severity }) => severity === "error") ? EXIT.failed : EXIT.success;
}
