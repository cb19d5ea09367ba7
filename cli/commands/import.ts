import { resolve } from "node:path";
import { placeText } from "../../language/import/report.ts";
import { formatReport } from "../../language/project/check.ts";
import { importInto } from "../../server/import/import-into.ts";
import {
  EXIT,
  type ExitCode,
  harmless,
  type Printing,
  print,
  printJson,
  shownPath,
  tally,
} from "../output.ts";

/** It succeeds once the files are written: what they still lack, such as a script, is for `check` to fail on. */
export async function importing(
  source: string,
  { out, json }: Printing & { out: string },
): Promise<ExitCode> {
  const { format, report, reportFile, ...imported } = await importInto(resolve(source), resolve(out));
  const written = imported.written.map(shownPath);
  const problems = imported.problems.map((problem) => ({ ...problem, file: shownPath(problem.file) }));
  if (json) printJson({ format, written, report, problems });
  else {
    const blocks = [
      written.map((path) => `Wrote ${path}`),
      report.map((line) => `${placeText(line)}: ${line.verdict}: ${line.message}`),
      problems.map(formatReport),
      [`Imported from ${format}, with ${tally(problems)}. The report is in ${shownPath(reportFile)}.`],
    ];
    const text = blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
    print(harmless(text, process.stdout));
  }
  return EXIT.success;
}
