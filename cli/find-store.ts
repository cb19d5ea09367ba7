import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { resolve } from "node:path";
import { UserError } from "../language/problems.ts";
import { folderHolding, loadProject, projectRootOf } from "../language/project/load.ts";
import { localHost } from "../runner/host.ts";
import type { RunListener } from "../runner/live-runs.ts";
import { Runs } from "../runner/runs.ts";
import { STORE_FOLDER, storePath } from "../runner/store/sqlite.ts";

export interface StoreOptions {
  project?: string;
}

/** The projects that have a store: this folder's own first, then those below it, where `run` may have been pointed. */
export async function* rootsWithStores({ project }: StoreOptions): AsyncGenerator<string> {
  const folder = resolve(project ?? ".");
  const own = (await folderHolding(fs, folder, STORE_FOLDER)) ?? (await projectRootOf(fs, folder, undefined));
  if (existsSync(storePath(own))) yield own;
  const roots = [folder];
  for (const root of roots) {
    if (root !== own && existsSync(storePath(root))) yield root;
    roots.push(...(await loadProject(fs, root, {})).nested);
  }
}

export async function* openStores(options: StoreOptions, listener?: RunListener): AsyncGenerator<Runs> {
  for await (const root of rootsWithStores(options)) {
    const runs = await Runs.open(root, localHost(), listener);
    try {
      yield runs;
    } finally {
      await runs.close();
    }
  }
}

/** Does the work on the store that has a run or an approval of this id. */
export async function withStoreOf<Result>(
  id: string,
  options: StoreOptions,
  listener: RunListener | undefined,
  work: (runs: Runs) => Promise<Result>,
): Promise<Result> {
  for await (const runs of openStores(options, listener)) if (await runs.runOf(id)) return await work(runs);
  throw new UserError(
    `No run or approval "${id}" is stored in ${resolve(options.project ?? ".")}. "agentgraph runs" lists them, and --project names another folder.`,
  );
}
