import { UserError } from "../../language/problems.ts";
import type { Project } from "../../language/project/project.ts";
import { formatUsage } from "../../protocol/trace-text.ts";
import { localHost } from "../../runner/host.ts";
import { type IndexReport, indexNow } from "../../runner/knowledge/index-now.ts";
import {
  EXIT,
  type ExitCode,
  harmless,
  type Printing,
  plural,
  print,
  printJson,
  printProgress,
} from "../output.ts";
import { targetsOf } from "../targets.ts";

function linesOf({ name, documents, chunks, skipped, usage, mock, error }: IndexReport): string[] {
  if (error !== undefined) return [`✗ ${name}  ${error}`];
  const facts = [plural(documents, "document"), plural(chunks, "chunk"), ...formatUsage(usage, mock)];
  return [`✓ ${name}  ${facts.join(" · ")}`, ...skipped.map((fault) => `    skipped: ${fault}`)];
}

async function databaseOf(project: Project): Promise<string> {
  const { DATABASE_VARIABLE } = await import("../../service/foundation.ts");
  const url = project.variable(DATABASE_VARIABLE);
  if (url === undefined)
    throw new UserError(`--workers needs the address of their database in ${DATABASE_VARIABLE}.`);
  return url;
}

export async function index(
  paths: string[],
  { json, rebuild, workers }: Printing & { rebuild?: boolean; workers?: boolean },
): Promise<ExitCode> {
  const onNote = (note: string): void => (json ? undefined : printProgress(harmless(note, process.stderr)));
  const reports: IndexReport[] = [];
  for (const { project, file } of await targetsOf(paths)) {
    const database = workers ? await databaseOf(project) : undefined;
    for (const document of file.documents.filter(({ kind, enabled }) => kind === "Knowledge" && enabled)) {
      const report = await indexNow(document, project, localHost(), { rebuild, database, onNote });
      reports.push(report);
      if (!json) print(harmless(linesOf(report).join("\n"), process.stdout));
    }
  }
  if (reports.length === 0) throw new UserError('No enabled document with "kind: Knowledge" was found.');
  if (json) printJson(reports);
  return reports.some(({ error }) => error !== undefined) ? EXIT.failed : EXIT.success;
}
