/** The runner as a child of the extension host, so that no run can freeze the editor. */
import { existsSync } from "node:fs";
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from "vscode-jsonrpc/node";
import type { ResponseError } from "vscode-jsonrpc";
import { workflowIn } from "../../language/project/snapshot.ts";
import { testConnection as connectionTest } from "../../protocol/connections.ts";
import type { RunEvent } from "../../protocol/events.ts";
import * as protocol from "../../protocol/runner.ts";
import { readAttachments } from "../attachments/attachment.ts";
import { serveDebugging } from "../debug/serve.ts";
import { editorModelsOver } from "../models/editor/bridge.ts";
import { type Host, localHost, openFile, snapshotOf } from "../host.ts";
import { Runs } from "../runs.ts";
import { storePath } from "../store/sqlite.ts";
import { connectionNamed, testConnection } from "../secrets/test-connection.ts";
import { runSuites, testsIn } from "../testing/run-suites.ts";
import { Suite } from "../testing/suite.ts";
import { serveEvaluations } from "./evaluations.ts";
import { serveVersions } from "./versions.ts";
import { cancellationBy, notify, reply } from "./messages.ts";

/** A fast stream costs the editor one message in this time, not one for each token. */
const EVENT_BATCH_MILLISECONDS = 16;

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
const host: Host = {
  ...localHost(),
  readSecrets: (root, names) => connection.sendRequest(protocol.readSecrets, { root, names }),
  askEditor: editorModelsOver(connection),
};
const debugSession = serveDebugging(connection);
const projects = new Map<string, Promise<Runs>>();
const unsent = new Map<string, protocol.RunRef & { events: RunEvent[] }>();

function sendEvents(): void {
  for (const batch of unsent.values()) notify(() => connection.sendNotification(protocol.runEvents, batch));
  unsent.clear();
}

function runsOf(root: string): Promise<Runs> {
  const known = projects.get(root);
  // A store that was deleted, as `git clean` does, is made anew.
  if (known && existsSync(storePath(root))) return known;
  const opened = Runs.open(root, host, (runId, event) => {
    if (unsent.size === 0) setTimeout(sendEvents, EVENT_BATCH_MILLISECONDS);
    const batch = unsent.get(runId) ?? { root, runId, events: [] };
    batch.events.push(event);
    unsent.set(runId, batch);
  });
  projects.set(root, opened);
  opened.catch(() => projects.delete(root));
  return opened;
}

/** The events go before the answer. */
function answer<Result>(work: () => Promise<Result>): Promise<Result | ResponseError<void>> {
  return reply(work).finally(sendEvents);
}

connection.onRequest(protocol.startRun, (params) =>
  answer(async () => {
    const { project, file } = await openFile(params.file, params.workspaceFolder, host, params.unsaved);
    const snapshot = await snapshotOf(workflowIn(file, project, params.workflow), project);
    return (await runsOf(project.root)).start(snapshot, {
      input: params.input,
      attachments: await readAttachments(params.attachments),
      allowSideEffects: params.allowSideEffects,
      session: params.session,
      until: params.until,
      debug: debugSession(params.debug),
    });
  }),
);
connection.onRequest(protocol.forkRun, ({ root, runId, ...options }) =>
  answer(async () => (await runsOf(root)).fork(runId, options)),
);
connection.onRequest(protocol.resumeRun, ({ root, runId }) =>
  answer(async () => (await runsOf(root)).resume(runId)),
);
connection.onRequest(protocol.advanceRun, ({ root, runId }) =>
  answer(async () => (await runsOf(root)).advance(runId)),
);
connection.onRequest(protocol.cancelRun, ({ root, runId }) =>
  answer(async () => (await runsOf(root)).cancel(runId)),
);
connection.onRequest(protocol.decideApproval, ({ root, approvalId, decision, comment, values }) =>
  answer(async () => (await runsOf(root)).decide(approvalId, decision, comment, values)),
);
connection.onRequest(protocol.controlRun, ({ root, runId, action, message }) =>
  answer(async () => (await (await runsOf(root)).control(runId, action, message)) ?? null),
);
connection.onRequest(protocol.listRuns, ({ root }) =>
  answer(async () => (existsSync(storePath(root)) ? (await runsOf(root)).list() : [])),
);
connection.onRequest(protocol.readTrace, ({ root, runId }) =>
  answer(async () => (await runsOf(root)).trace(runId)),
);

connection.onRequest(protocol.runTests, (params, token) =>
  answer(async () => {
    const cancellation = cancellationBy(token);
    const { project, file } = await openFile(params.file, params.workspaceFolder, host, params.unsaved);
    const debug = debugSession(params.debug);
    debug?.signal.addEventListener("abort", () => cancellation.abort());
    const chosen = params.cases && new Set(params.cases.map(({ suite, id = "" }) => `${suite}/${id}`));
    const names = new Set(params.cases?.map(({ suite }) => suite));
    const documents = testsIn(file, project).filter(({ name }) => !chosen || names.has(name));
    const report = await runSuites(
      await Promise.all(documents.map((document) => Suite.of(document, project, host))),
      {
        signal: cancellation.signal,
        traced: true,
        ...(debug && { debug, concurrency: 1 }),
        tag: params.tag,
        recordings: params.recordings,
        coverage: params.coverage,
        allowSideEffects: params.allowSideEffects,
        select: chosen && (({ suite, id }) => chosen.has(`${suite}/`) || chosen.has(`${suite}/${id}`)),
        onStart: (reference) => notify(() => connection.sendNotification(protocol.caseStarted, reference)),
        onFinish: (result, trace) =>
          notify(() => connection.sendNotification(protocol.caseFinished, { result, trace })),
      },
    );
    // The editor has had each case already.
    return { ...report, cases: [] };
  }),
);

connection.onRequest(connectionTest, (params, token) =>
  answer(async () => {
    const cancellation = cancellationBy(token);
    const { project, file } = await openFile(params.file, params.workspaceFolder, host, params.unsaved);
    const document = connectionNamed(params.connection, file.documents);
    return testConnection(document, project, host, cancellation.signal);
  }),
);

serveEvaluations(connection, host);
serveVersions(connection, host);

async function shutDown(): Promise<void> {
  await Promise.allSettled(Array.from(projects.values(), async (runs) => (await runs).close()));
  process.exit(0);
}

for (const cause of ["disconnect", "SIGTERM"]) process.once(cause, () => void shutDown());
connection.listen();
