import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { declaredFor } from "../../language/project/resources.ts";
import type { Usage } from "../../protocol/events.ts";
import { addUsage, noUsage } from "../../protocol/run-state.ts";
import { Shared } from "../engine/shared.ts";
import { detailOf } from "../failure.ts";
import type { Host } from "../host.ts";
import { Resources } from "../secrets/resources.ts";
import type { CallChannel } from "../steps/executor.ts";
import { openSqlite } from "../store/sqlite.ts";
import { Store } from "../store/store.ts";
import { Base, type Caller, SHELVES } from "./base.ts";
import { bringUpToDate } from "./update.ts";

export interface IndexReport {
  name: string;
  documents: number;
  chunks: number;
  /** Each names a file, and why it was left out. */
  skipped: string[];
  usage: Usage;
  mock: boolean;
  error?: string;
}

export interface IndexOptions {
  /** Reads every file and embeds every chunk again. What was ingested is kept. */
  rebuild?: boolean;
  /** The address of the workers' store, which then gets the embeddings in place of the project's own index. */
  database?: string;
  onNote(note: string): void;
}

/** Does for a `Knowledge` document what a search would do first, outside any run. It refuses one that has errors. */
export async function indexNow(
  document: Document,
  project: Project,
  host: Host,
  options: IndexOptions,
): Promise<IndexReport> {
  const resources = await Resources.of(declaredFor(document, project), project, host);
  const report: IndexReport = {
    name: document.name,
    documents: 0,
    chunks: 0,
    skipped: [],
    usage: noUsage(),
    mock: false,
  };
  const store = await Store.open(
    await (options.database === undefined
      ? openSqlite(project.root)
      : (await import("../store/postgresql.ts")).openPostgresql(options.database)),
  );
  const shared = new Shared();
  const channelFor = (signal: AbortSignal): CallChannel => ({
    signal,
    onText: () => undefined,
    callId: () => crypto.randomUUID(),
    data: store.dataFor(undefined),
    shared: (key, open) => shared.get(key, open),
  });
  const call: Caller["call"] = async (request) => {
    const { response, usage, note } = await request.send(
      channelFor(AbortSignal.timeout(request.timeoutSeconds * 1000)),
    );
    if (usage) addUsage(report.usage, usage);
    if (note) options.onNote(note);
    return request.accept(response);
  };
  try {
    const base = new Base(document.name, { resources, call, isTest: false });
    report.mock = base.isMock;
    const channel = channelFor(new AbortController().signal);
    const indexes = await Promise.all(SHELVES.map((shelf) => base.open(shelf, channel)));
    if (options.rebuild) await base.expire(channel);
    await bringUpToDate(base);
    for (const index of indexes) {
      const { documents, chunks } = index.size;
      report.documents += documents;
      report.chunks += chunks;
      report.skipped.push(...index.faults());
    }
  } catch (error) {
    report.error = resources.masker.text(detailOf(error).message);
  } finally {
    await shared.close();
    await store.close();
  }
  return report;
}
