import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { Failure } from "../failure.ts";
import { quoting } from "../http/failures.ts";
import type { LineProcess } from "../processes/line-process.ts";
import type { ProcessPool } from "../processes/pool.ts";
import { projectPath } from "../storage/project-path.ts";
import type { SqlResult } from "./rows.ts";
import type { SqliteReply } from "./sqlite-process.ts";
import type { SqliteRequest } from "./sqlite-statement.ts";
import type { Statement } from "./statement.ts";

/** It is beside this file in the sources and in the bundle. */
const PROGRAM = join(import.meta.dirname, `sqlite-process${extname(import.meta.filename)}`);
const COMMAND = {
  command: process.execPath,
  args: ["--no-warnings", PROGRAM],
  // In the editor, this program is Electron.
  env: { ELECTRON_RUN_AS_NODE: "1", TZ: "UTC" },
  cwd: import.meta.dirname,
};

async function sqliteRequest(root: string, file: string, statement: Statement): Promise<SqliteRequest> {
  const path = await projectPath(root, "", file);
  const isScript = /\.sql$/i.test(file);
  if (statement.writes && isScript)
    throw new Failure(
      "resource_denied",
      `"${file}" is a script, so it can only be read. To keep changes, name a database file.`,
    );
  if (statement.writes) await mkdir(dirname(path), { recursive: true });
  else if (!existsSync(path))
    throw new Failure(
      "resource_denied",
      `There is no database "${file}". Paths start at the project's folder, and only a write makes one.`,
    );
  return { ...statement, path, isScript };
}

export async function runOnSqlite(
  { root, file }: { root: string; file: string },
  statement: Statement,
  pool: ProcessPool,
  signal: AbortSignal,
): Promise<SqlResult> {
  const request = await sqliteRequest(root, file, statement);
  const ask = async (sqlite: LineProcess): Promise<SqlResult> => {
    const reply = await sqlite.ask<SqliteReply>(request, signal);
    if (!reply) {
      const message = `SQLite stopped before it answered${quoting(sqlite.child.lastErrorOutput())}`;
      throw new Failure("resource_unavailable", message, { outcome_unknown: true });
    }
    if ("error" in reply) throw Failure.from(reply.error);
    return reply;
  };
  return pool.use(COMMAND, "sqlite", ask, signal);
}
