import { randomUUID } from "node:crypto";
import * as fs from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { pathFault } from "../../language/project/files.ts";
import { Failure } from "../failure.ts";
import { appendInPlace } from "./append-in-place.ts";
import { inTurn } from "./in-turn.ts";
import { isMissing, projectPath } from "./project-path.ts";
import {
  type Addition,
  alreadyThere,
  confined,
  noSuchFile,
  refuseOversized,
  type Storage,
  type StoredFile,
  type WriteMode,
} from "./storage.ts";
import { type Stats, statSync } from "node:fs";

const DRAFT_SUFFIX = ".agentgraph-draft";

function unlessMissing(error: unknown): undefined {
  if (isMissing(error)) return undefined;
  throw error;
}

function diskFailure(path: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  const isDenied = code === "EACCES" || code === "EPERM";
  // What follows the comma is the system call and the machine's own path.
  return new Failure(isDenied ? "resource_denied" : "node_error", `"${path}": ${message.split(",")[0]}.`);
}

/** Unlike a rename, this never replaces what another process has just made. A disk without links gets a copy. */
function nameIfFree(draft: string, real: string): Promise<void> {
  return fs.link(draft, real).catch(() => fs.copyFile(draft, real, fs.constants.COPYFILE_EXCL));
}

/** The file gets its name only once it is whole and on the disk. */
async function replace(
  path: string,
  real: string,
  bytes: Uint8Array,
  mode: WriteMode,
  signal: AbortSignal,
): Promise<void> {
  const before = await fs.stat(real).catch(unlessMissing);
  if (before && !before.isFile()) throw new Failure("node_error", `"${path}" is not a file.`);
  await fs.mkdir(dirname(real), { recursive: true });
  const draft = join(dirname(real), `.${randomUUID()}${DRAFT_SUFFIX}`);
  try {
    await fs.writeFile(draft, bytes, { flush: true, mode: before?.mode });
    signal.throwIfAborted();
    await (mode === "fail" ? nameIfFree(draft, real) : fs.rename(draft, real));
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST" ? alreadyThere(path) : error;
  } finally {
    await fs.rm(draft, { force: true });
  }
}

/** Handing each file of a listing to a thread would cost several times as much. */
function statsIfReadable(real: string): Stats | undefined {
  try {
    return statSync(real);
  } catch {
    return undefined;
  }
}

function fileOf(stats: Stats | undefined, path: string): StoredFile | undefined {
  if (!stats?.isFile()) return undefined;
  const { size, mtime, mtimeMs, ctimeMs } = stats;
  return {
    path,
    size,
    modified: mtime.toISOString(),
    version: `${size}-${mtimeMs}-${ctimeMs}`,
  };
}

/** A folder of the project, or with "" the whole project. */
export class FolderStorage implements Storage {
  private readonly root: string;
  private readonly folder: string;

  constructor(root: string, folder: string) {
    this.root = root;
    this.folder = folder;
  }

  /** Links to folders are not followed, since they can form a circle. What may not be read is left out. */
  async *list(folder: string, signal: AbortSignal): AsyncIterable<StoredFile> {
    // Only a link can lead out of a folder that has been checked, and the check costs far more than the rest.
    const folders = [
      { path: confined(folder), real: await this.at(folder, (real) => Promise.resolve(real)) },
    ];
    for (const { path: parent, real } of folders) {
      signal.throwIfAborted();
      const entries = await fs
        .readdir(real, { withFileTypes: true })
        .catch(unlessMissing)
        .catch((error: unknown) => Promise.reject(diskFailure(parent, error)));
      for (const entry of entries ?? []) {
        const { name } = entry;
        const path = parent === "" ? name : `${parent}/${name}`;
        if (pathFault(path) || name === "node_modules" || name.endsWith(DRAFT_SUFFIX)) continue;
        if (entry.isDirectory()) folders.push({ path, real: join(real, name) });
        else {
          const file = entry.isSymbolicLink()
            ? await this.stat(path).catch(() => undefined)
            : fileOf(statsIfReadable(real + sep + name), path);
          if (file) yield file;
        }
      }
    }
  }

  stat(path: string): Promise<StoredFile | undefined> {
    return this.at(path, async (real) => fileOf(await fs.stat(real).catch(unlessMissing), confined(path)));
  }

  async read(path: string, maxBytes: number, signal: AbortSignal): Promise<Uint8Array> {
    const file = await this.stat(path);
    if (!file) throw noSuchFile(path);
    refuseOversized(path, file.size, maxBytes);
    return this.at(path, (real) => inTurn(real, () => fs.readFile(real, { signal })));
  }

  write(path: string, bytes: Uint8Array, mode: WriteMode, signal: AbortSignal): Promise<void> {
    return this.at(path, (real) => inTurn(real, () => replace(path, real, bytes, mode, signal)));
  }

  append(path: string, addition: Addition, signal: AbortSignal): Promise<void> {
    return this.at(path, (real) =>
      inTurn(real, async () => {
        if (!(await this.stat(path))) {
          try {
            return await replace(path, real, addition(new Uint8Array()), "fail", signal);
          } catch (error) {
            // Unless another process has just made it, with its header.
            if (!(await this.stat(path))) throw error;
          }
        }
        await appendInPlace(path, real, addition, signal);
      }),
    );
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private async at<Result>(path: string, work: (real: string) => Promise<Result>): Promise<Result> {
    try {
      return await work(await projectPath(this.root, this.folder, confined(path)));
    } catch (error) {
      throw diskFailure(path, error);
    }
  }
}
