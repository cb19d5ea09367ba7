/** Answers each line of its input, a request, with a line. SQLite cannot be interrupted from JavaScript, but a process can be ended. */
import { createInterface } from "node:readline";
import { Worker } from "node:worker_threads";
import type { CallError } from "../../protocol/events.ts";
import { detailOf } from "../failure.ts";
import { jsonLine } from "../processes/json-line.ts";
import type { SqlResult } from "./rows.ts";
import { runSqliteStatement, type SqliteRequest } from "./sqlite-statement.ts";

export type SqliteReply = SqlResult | { error: CallError };

// An endless statement would outlive a parent that was killed, and only another thread can notice.
const watchParent = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 1000)`;
new Worker(watchParent, { eval: true }).unref();

function replyTo(request: SqliteRequest): SqliteReply {
  try {
    return runSqliteStatement(request);
  } catch (error) {
    return { error: detailOf(error) };
  }
}

createInterface({ input: process.stdin }).on("line", (line) => {
  process.stdout.write(jsonLine(replyTo(JSON.parse(line) as SqliteRequest)));
});
