/** Imports into a folder, for the editor and the command line alike. No file is ever written over. */
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { translate } from "../../language/import/importers.ts";
import { reportText } from "../../language/import/report.ts";
import { REPORT_FILE, type Translation } from "../../language/import/translation.ts";
import { UserError } from "../../language/problems.ts";
import { checkFile, reportOf } from "../../language/project/check.ts";
import { pathFault } from "../../language/project/files.ts";
import { loadProject } from "../../language/project/load.ts";
import type { Imported } from "../../protocol/import.ts";
import { holdsToken, maskShapes } from "../../protocol/token-shapes.ts";
import { writeNew } from "../starter/create.ts";

/** In a prompt or a script, a credential cannot become a reference. */
function noteCredentials(files: Map<string, string>, translation: Translation): void {
  for (const [file, text] of files) {
    for (const [index, line] of text.split("\n").entries()) {
      const literal = line.replaceAll(/\$\{[^}]*\}|\{\{.*?\}\}/g, "");
      if (maskShapes(literal) === literal) continue;
      const message = "This line of the new project may hold a credential. Look at it before you commit.";
      translation.note("todo", { file, line: index + 1 }, message);
    }
  }
}

/** Both paths are absolute. */
export async function importInto(path: string, out: string): Promise<Imported> {
  const { importer, source, translation } = await translate(fs, path, holdsToken);
  const { files } = translation;
  noteCredentials(files, translation);
  const report = translation.report.map((line) => ({ ...line, message: maskShapes(line.message) }));
  files.set(REPORT_FILE, reportText(importer.name, report));

  for (const name of files.keys()) {
    const fault = pathFault(name);
    if (fault) throw new UserError(`${fault} Nothing was written.`);
    if (await fs.lstat(join(out, name)).catch(() => undefined))
      throw new UserError(`${join(out, name)} already exists. Nothing was written. Choose another folder.`);
  }
  const written: string[] = [];
  // The project's keys will be in `.env`, which must stay out of git. A `.gitignore` that is there already stays.
  for (const [name, text] of [...files, [".gitignore", ".env\n"] as const])
    if (await writeNew([join(out, name), text])) written.push(join(out, name));

  const project = await loadProject(fs, out, process.env);
  const problems = written
    .flatMap((file) => project.files.get(file) ?? [])
    .flatMap((file) => checkFile(file, project).map((problem) => reportOf(file, problem)));
  return {
    format: importer.name,
    source: source.root,
    written,
    report,
    reportFile: join(out, REPORT_FILE),
    problems,
  };
}
