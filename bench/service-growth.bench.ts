import assert from "node:assert/strict";
import type { Database } from "../runner/store/database.ts";
import { openPostgresql } from "../runner/store/postgresql.ts";
import { openSqlite } from "../runner/store/sqlite.ts";
import { startPostgresql } from "../scripts/support/data-servers.ts";
import { ask, CLI, fromClients, SERVE, withServer } from "./service/processes.ts";
import { type Benchmark, markdownOf, median, timed } from "./support/comparison.ts";

const CLIENTS = 16;
const SAMPLES = 7;
/** At a scale of 1. The finished runs are copies of `TURNS` real ones. */
const [FINISHED, WAITING, TURNS, INPUT_BYTES] = [10_000, 100, 100, 100_000];
const START = "POST /v1/workflows/echo/runs";

const WORKFLOWS = {
  echo: `kind: Workflow
metadata: { name: echo }
spec:
  trigger: { path: /echo }
  steps:
    - { id: reply, kind: Response, response: "{{ input }} after {{ history.size }}" }`,
  asks: `kind: Workflow
metadata: { name: asks }
spec:
  steps:
    - { id: ask, kind: HumanInTheLoop, human: { message: Go? }, routes: { approved: END, rejected: END } }`,
};

interface Run {
  run_id: string;
  approvals: [{ id: string }];
}

type Request = [route: string, expected: RegExp, body?: object];

/** Each gives a request to time, and what its answer must hold. */
function requestsOf(scale: number, finished: string, waiting: Run[]): Record<string, () => Request> {
  const next = (): Run => waiting.pop() as Run;
  const messages = Array.from({ length: 2 * TURNS * scale + 1 }, (_, place) => ({
    role: place % 2 === 0 ? "user" : "assistant",
    content: `Message ${place}.`,
  }));
  const call = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "echo", arguments: { input: "a" } },
  };
  return {
    "Start a run": () => [START, /"a after 0"/, { input: "a" }],
    "Start one, streamed": () => [START, /event: result/, { input: "a", stream: true }],
    "Start one with a large input": () => [START, /x after 0/, { input: "x".repeat(INPUT_BYTES * scale) }],
    "Start one in a long session": () => [START, /after [1-9]/, { input: "a", session: "long" }],
    "Trigger's path": () => ["POST /echo", /after 0/, { a: 1 }],
    "Chat with a long history": () => [
      "POST /v1/chat/completions",
      /after [1-9]/,
      { model: "echo", messages },
    ],
    "MCP tool": () => ["POST /mcp", /a after 0/, call],
    "Read a run": () => [`GET /v1/runs/${finished}`, /"completed"/],
    "Read a trace": () => [`GET /v1/runs/${finished}/trace`, /run\.finished/],
    "List runs": () => ["GET /v1/runs", /"next":\d/],
    "List a rare session": () => ["GET /v1/runs?session=none", /"runs":\[\]/],
    "List a rare status": () => ["GET /v1/runs?status=failed", /"runs":\[\]/],
    "List a workflow's rare status": () => ["GET /v1/runs?workflow=echo&status=waiting", /"runs":\[\]/],
    "List approvals": () => ["GET /v1/approvals", /Go\?/],
    Approve: () => [`POST /v1/approvals/${next().approvals[0].id}`, /"completed"/, { decision: "approved" }],
    Cancel: () => [`POST /v1/runs/${next().run_id}/cancel`, /"cancelled"/],
    "Read a long session": () => ["GET /v1/workflows/echo/sessions/long", /"turns":\[\{/],
    "Erase a session": () => ["DELETE /v1/workflows/echo/sessions/other", /true/],
    "Live and latest runs": () => ["GET /v1/activity", /"live":\[\{/],
    "Latest failures": () => ["GET /v1/activity?ending=failed", /"ended":\[\]/],
    "Traffic of 7 days": () => ["GET /v1/traffic?window=7d", /"requests":[1-9]/],
    Metrics: () => ["GET /metrics", /agentgraph_active_runs/],
  };
}

async function copyRuns(database: Database, copies: number): Promise<void> {
  const columns =
    "workflow, file, snapshot, status, started_at, ended_at, version, caller, fence, lease_until";
  const originals = `SELECT id FROM runs WHERE session = 'long' ORDER BY number LIMIT ${TURNS}`;
  await database.transaction(async (queries) => {
    for (let copy = 0; copy < copies; copy++) {
      await queries.query(
        `INSERT INTO runs (id, session, ${columns}) SELECT id || '-${copy}', 's${copy}', ${columns} FROM runs WHERE id IN (${originals})`,
      );
      await queries.query(
        `INSERT INTO journal (run_id, events) SELECT run_id || '-${copy}', events FROM journal WHERE run_id IN (${originals}) ORDER BY number`,
      );
    }
  });
  // PostgreSQL does this by itself as a table grows, but not within a second.
  if (database.isShared) await database.query("ANALYZE");
  await database.close();
}

/** Milliseconds by request. */
function measure(scale: number, address?: string): Promise<Map<string, number>> {
  const commands = [[...SERVE, "--max-body", "2000000"], ...(address ? [[CLI, "worker"]] : [])];
  return withServer(
    commands,
    WORKFLOWS,
    address ? { AGENTGRAPH_DATABASE_URL: address } : {},
    async (url, folder) => {
      const run = async (route: string, body: object): Promise<Run> =>
        JSON.parse(await ask(url, route, body)) as Run;
      const waiting: Run[] = [];
      await fromClients(CLIENTS, TURNS * scale, (input) => run(START, { input, session: "long" }));
      await fromClients(CLIENTS, WAITING * scale, async () =>
        waiting.push(await run("POST /v1/workflows/asks/runs", {})),
      );
      await copyRuns(
        await (address ? openPostgresql(address) : openSqlite(folder)),
        (FINISHED / TURNS - 1) * scale,
      );
      const times = new Map<string, number>();
      for (const [name, request] of Object.entries(
        requestsOf(scale, (await run(START, {})).run_id, waiting),
      )) {
        const samples: number[] = [];
        while (samples.length < SAMPLES) {
          const [route, expected, body] = request();
          const [time, answer] = await timed(() => ask(url, route, body));
          assert.ok(expected.test(answer), `${name}: ${answer.slice(0, 500)}`);
          samples.push(time);
        }
        times.set(name, median(samples));
      }
      return times;
    },
  );
}

async function onWorker(scale: number): Promise<Map<string, number>> {
  const server = await startPostgresql();
  return measure(scale, `postgres://postgres@127.0.0.1:${server.port}/postgres`).finally(() => server.stop());
}

export const benchmark: Benchmark = async () => {
  const columns = [await measure(1), await measure(10), await onWorker(1), await onWorker(10)];
  return markdownOf(
    ["Request, ms", "SQLite", "Ten times", "A worker on PostgreSQL", "Ten times"],
    Array.from(columns[0]?.keys() ?? [], (name) => [
      name,
      ...columns.map((times) => times.get(name)?.toFixed(1) ?? ""),
    ]),
  );
};
