import { posix } from "node:path";
import picomatch from "picomatch";
import { Failure } from "../failure.ts";
import type { Storage, StoredFile } from "../storage/storage.ts";

const MOST_FILES = 10_000;

type Listed = Omit<StoredFile, "version">;

/** In the order of their paths, which is then the same on every kind of storage. */
export async function listFiles(
  storage: Storage,
  folder: string,
  pattern: string | undefined,
  signal: AbortSignal,
): Promise<Listed[]> {
  const matches = picomatch(pattern ?? "**", { dot: true });
  const files: Listed[] = [];
  for await (const { path, size, modified } of storage.list(folder, signal)) {
    if (!matches(posix.relative(`/${folder}`, `/${path}`))) continue;
    if (files.push({ path, size, modified }) > MOST_FILES)
      throw new Failure(
        "node_error",
        'There are more than 10,000 files. List a folder further down, or add "match".',
      );
  }
  return files.sort((one, other) => (one.path < other.path ? -1 : 1));
}
