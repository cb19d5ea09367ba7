import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { createInterface } from "node:readline";
import { untilAborted } from "../abort.ts";
import { Failure } from "../failure.ts";
import { quoting } from "../http/failures.ts";
import { type Child, startProcess } from "../processes/start.ts";
import { projectPath } from "../storage/project-path.ts";
import { jsonLine } from "./json-line.ts";
import type { SqlResult } from "./rows.ts";
import type { SqliteReply } from "./sqlite-process.ts";
import type { SqliteRequest } from "./sqlite-statement.ts";
import type { Statement } from "./statement.ts";

/** It is beside this file in the sources and in the bundle. */
const PROGRAM = join(import.meta.dirname, `sqlite-process${extname(import.meta.filename)}`);

export async function sqliteRequest(
  root: string,
  file: string,
  statement: Statement,
): Promise<SqliteRequest> {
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

/** Runs one statement at a time. */
export class SqliteProcess {
  private readonly child: Child;
  private readonly ending: AbortController;
  private readonly replies: AsyncIterator<string, undefined>;

  private constructor(child: Child, ending: AbortController) {
    this.child = child;
    this.ending = ending;
    this.replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  }

  static async start(): Promise<SqliteProcess> {
    const ending = new AbortController();
    const command = {
      command: process.execPath,
      args: ["--no-warnings", PROGRAM],
      // In the editor, this program is Electron.
      env: { ELECTRON_RUN_AS_NODE: "1", TZ: "UTC" },
      cwd: import.meta.dirname,
    };
    return new SqliteProcess(await startProcess(command, ending.signal), ending);
  }

  get hasEnded(): boolean {
    return this.ending.signal.aborted;
  }

  async run(request: SqliteRequest, signal: AbortSignal): Promise<SqlResult> {
    signal.throwIfAborted();
    this.child.stdin.write(jsonLine(request));
    const line = await untilAborted(this.replies.next(), signal).catch(() => undefined);
    if (line?.value === undefined) {
      await this.close();
      const message = `SQLite stopped before it answered${quoting(this.child.lastErrorOutput())}`;
      throw new Failure("resource_unavailable", message, { outcome_unknown: true });
    }
    const reply = JSON.parse(line.value) as SqliteReply;
    if ("error" in reply) throw Failure.from(reply.error);
    return reply;
  }

  async close(): Promise<void> {
    this.ending.abort();
    await this.child.ended;
  }
}
