import { join } from "node:path";
import { LIMITS } from "../limits.ts";
import { UserError } from "../problems.ts";
import { readNamedFile } from "../project/files.ts";
import type { FileSystem } from "../project/load.ts";
import { Lines } from "../yaml/lines.ts";
import { parseYaml } from "../yaml/parse.ts";
import { locate } from "../yaml/tree.ts";
import { Field } from "./field.ts";

const NEVER_READ = /^(?:node_modules|__pycache__|venv|\.(?!tuvl$).*)$/;

export function isDataPath(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path);
}

/** The documents of a YAML or JSON text. */
export function fieldsIn(file: string, text: string): Field[] {
  const lines = new Lines(text);
  const lineAt = (offset: number): number => lines.positionAt(offset).line + 1;
  return parseYaml(text).documents.flatMap(({ root, problems }) => {
    // A repeated key is refused too: readers disagree on which one holds, and it may be a restriction.
    const [fault] = problems.toSorted((one, other) => one.start - other.start);
    if (fault) throw new UserError(`${file}:${lineAt(fault.start)}: ${fault.message}`);
    if (root.value === null) return [];
    return new Field(root.value, [], {
      file,
      lineOf(path) {
        const located = locate(root, path);
        return lineAt((located.key ?? located).start);
      },
    });
  });
}

/** What is being imported. Paths start at `root`, with forward slashes. */
export class Source {
  readonly root: string;
  /** Every file of a folder but the hidden and the linked, in order; or just the one file that was given. */
  readonly files: string[];
  private readonly fs: FileSystem;

  constructor(fs: FileSystem, root: string, files: string[]) {
    this.fs = fs;
    this.root = root;
    this.files = files;
  }

  /** A folder that holds `skipped` is left out: it is an earlier import. */
  static async ofFolder(fs: FileSystem, root: string, skipped: string): Promise<Source> {
    const files: string[] = [];
    const folders = [""];
    for (const folder of folders) {
      const entries = await fs.readdir(join(root, folder), { withFileTypes: true });
      if (folder !== "" && entries.some(({ name }) => name === skipped)) continue;
      for (const entry of entries.filter(({ name }) => !NEVER_READ.test(name))) {
        if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
        else if (entry.isFile()) files.push(folder + entry.name);
      }
      if (files.length + folders.length > LIMITS.projectEntries)
        throw new UserError(`${root} holds too many files. Name the folder that has the agents.`);
    }
    return new Source(fs, root, files.sort());
  }

  /** Without a BOM, and with plain line ends. It reaches neither outside the root nor `.env`. */
  async text(path: string): Promise<string> {
    const text = await readNamedFile(this.fs, this.root, path).catch((error: Error) => {
      throw new UserError(`${path}: ${error.message}`);
    });
    return text.replaceAll(/\r\n?/g, "\n");
  }

  async documents(path: string): Promise<Field[]> {
    return fieldsIn(path, await this.text(path));
  }
}
