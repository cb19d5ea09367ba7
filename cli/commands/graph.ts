import { resolve } from "node:path";
import { isError, UserError } from "../../language/problems.ts";
import { checkDocument, formatReport, refuseErrors, reportOf } from "../../language/project/check.ts";
import { workflowIn } from "../../language/project/snapshot.ts";
import { exportGraph, type GraphFormat } from "../../protocol/graph-export.ts";
import { localHost, openFile } from "../../runner/host.ts";
import { graphOfDocument } from "../../server/features/picture.ts";
import { EXIT, type ExitCode, type Printing, print, printProgress, shownPath } from "../output.ts";

/** A workflow with errors is drawn as far as it goes, as on the canvas. The exit code tells of them. */
export async function graph(
  path: string,
  { workflow, format, json }: Printing & { workflow?: string; format: GraphFormat },
): Promise<ExitCode> {
  const { project, file } = await openFile(resolve(path), process.cwd(), localHost());
  const document = workflowIn(file, project, workflow);
  const errors = checkDocument(document, project).filter(isError);
  const { picture } = graphOfDocument(document, project);
  if (!picture) {
    refuseErrors(file, errors);
    throw new UserError(`${file.path} has no steps to draw.`);
  }
  print(exportGraph(picture, json ? "json" : format));
  for (const error of errors)
    printProgress(formatReport({ ...reportOf(file, error), file: shownPath(file.path) }));
  return errors.length > 0 ? EXIT.failed : EXIT.success;
}
