import { checkOrHint } from "../../language/import/hint.ts";
import { formatReport, reportOf } from "../../language/project/check.ts";
import { EXIT, type ExitCode, type Printing, paint, plural, print, printJson, shownPath } from "../output.ts";
import { targetsOf } from "../targets.ts";

const STYLES = { error: "red", warning: "yellow", info: "blue" } as const;

export async function check(paths: string[], { json }: Printing): Promise<ExitCode> {
  const targets = await targetsOf(paths);
  const reports = targets.flatMap(({ file, project }) => {
    const shown = shownPath(file.path);
    return checkOrHint(file, project).map((problem) => ({ ...reportOf(file, problem), file: shown }));
  });
  const errors = reports.filter(({ severity }) => severity === "error").length;
  if (json) printJson(reports);
  else {
    const lines = reports.map((report) =>
      formatReport(report).replace(` ${report.severity}:`, (word) => paint(STYLES[report.severity], word)),
    );
    const files = plural(
      targets.filter(({ file }) => file.fault ?? file.documents.length > 0).length,
      "file",
    );
    const found =
      reports.length === 0
        ? "No problems"
        : `${plural(errors, "error")} and ${plural(reports.length - errors, "warning")}`;
    print([...lines, `${found} in ${files}.`].join("\n"));
  }
  return errors > 0 ? EXIT.failed : EXIT.success;
}
