import { join } from "node:path";
import type { RunSummary } from "../../protocol/results.ts";
import { RunState } from "../../protocol/run-state.ts";
import { traceLines } from "../../protocol/trace-text.ts";
import { openStores, type StoreOptions, withStoreOf } from "../find-store.ts";
import {
  EXIT,
  type ExitCode,
  type Printing,
  print,
  printJson,
  printJsonList,
  shownPath,
  table,
} from "../output.ts";
import { painted } from "../progress.ts";

export async function trace(runId: string, options: StoreOptions & Printing): Promise<ExitCode> {
  const events = await withStoreOf(runId, options, undefined, (runs) => runs.trace(runId));
  if (options.json) await printJsonList(events);
  else {
    const state = new RunState();
    const lines = events.flatMap((event) => {
      state.apply(event);
      return traceLines(runId, event, state);
    });
    print(lines.map((line) => painted(line, process.stdout)).join("\n"));
  }
  return EXIT.success;
}

export async function list(options: StoreOptions & Printing & { limit: number }): Promise<ExitCode> {
  let all: RunSummary[] = [];
  for await (const runs of openStores(options)) {
    all = all.concat(
      (await runs.list(options.limit)).map((run) => ({ ...run, file: shownPath(join(runs.root, run.file)) })),
    );
  }
  all.sort((one, other) => Date.parse(other.started_at) - Date.parse(one.started_at));
  const rows = all.map((run) => [
    run.run_id,
    run.status,
    run.started_at.replace(/\.\d+/, ""),
    run.workflow,
    run.mock ? "mock model" : "",
  ]);
  if (options.json) printJson(all);
  else
    print(all.length === 0 ? "No runs yet." : table([["RUN", "STATUS", "STARTED", "WORKFLOW", ""], ...rows]));
  return EXIT.success;
}
