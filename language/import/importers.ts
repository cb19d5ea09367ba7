import { basename, dirname, parse } from "node:path";
import { PROJECT_FILE } from "../documents/project.ts";
import { UserError } from "../problems.ts";
import type { FileSystem } from "../project/load.ts";
import { isAgentPath } from "../project/source-file.ts";
import { agentName } from "../starter/agent-name.ts";
import { caipe } from "./caipe/caipe.ts";
import type { TokenTest } from "./find-credentials.ts";
import type { Importer } from "./importer.ts";
import { kionga } from "./kionga/kionga.ts";
import { isDataPath, Source } from "./source.ts";
import { Translation } from "./translation.ts";
import { tuvl } from "./tuvl/tuvl.ts";

const IMPORTERS: Importer[] = [tuvl, kionga, caipe];

export function importerOf(path: string, text: string): Importer | undefined {
  if (!isDataPath(path) || isAgentPath(path)) return undefined;
  return IMPORTERS.find((importer) => importer.recognises(path, text));
}

async function importersIn(source: Source): Promise<Importer[]> {
  const found = new Set<Importer | undefined>();
  const faults: UserError[] = [];
  const accepting = new Set<Importer | undefined>();
  for (const path of source.files.filter((file) => isDataPath(file) && !isAgentPath(file))) {
    const text = await source.text(path).catch((fault: UserError) => (faults.push(fault), ""));
    found.add(importerOf(path, text));
    accepting.add(IMPORTERS.find((importer) => importer.accepts?.(path, text)));
  }
  const recognised = IMPORTERS.filter((importer) => found.has(importer));
  const importers =
    recognised.length > 0 ? recognised : IMPORTERS.filter((importer) => accepting.has(importer));
  // A file that cannot be read may be the reason that nothing was recognised.
  if (importers.length === 0 && faults[0]) throw faults[0];
  return importers;
}

/** Reads a file or a folder, given by its absolute path, and writes nothing. */
export async function translate(
  fs: FileSystem,
  path: string,
  holdsToken: TokenTest,
): Promise<{ importer: Importer; source: Source; translation: Translation }> {
  const stats = await fs.stat(path).catch(() => {
    throw new UserError(`${path} does not exist.`);
  });
  let source = stats.isFile()
    ? new Source(fs, dirname(path), [basename(path)])
    : await Source.ofFolder(fs, path, PROJECT_FILE);
  const [importer, other] = await importersIn(source);
  if (!importer) {
    const names = new Intl.ListFormat("en", { type: "disjunction" }).format(
      IMPORTERS.map(({ name }) => name),
    );
    throw new UserError(`${path} holds nothing that was recognised as coming from ${names}.`);
  }
  if (other)
    throw new UserError(
      `${path} holds files of both ${importer.name} and ${other.name}. Import them one at a time.`,
    );
  const folder = stats.isFile() ? importer.folderOf?.(path) : path;
  if (stats.isFile() && folder !== undefined) source = await Source.ofFolder(fs, folder, PROJECT_FILE);
  const translation = new Translation(
    agentName(folder === undefined ? parse(path).name : basename(folder)) || "imported",
    holdsToken,
  );
  await importer.translate(source, translation);
  if (translation.isEmpty) throw new UserError(`${path} has no ${importer.name} agent to import.`);
  return { importer, source, translation };
}
