import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { newDatabase, restartPostgresql } from "../support/postgresql.ts";
import { kept, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import { processOn, release, TOKEN } from "../support/service.ts";

const RUNS = 2000;
const CLIENTS = 60;

/** Asks again, as a client would, while the service has no database or no room. */
async function insisting(request) {
  for (; ; await sleep(100)) {
    const answer = await request();
    if (answer.status !== 503 && answer.status !== 429) return answer;
  }
}

describe("three workers and two services on PostgreSQL", () => {
  it(`lose none of ${RUNS} runs and repeat no write, while workers are killed and the database restarts`, async function () {
    this.timeout(600_000);
    const writes = new Map();
    let hold;
    const shop = await kept(
      startServer(async ({ body }) => {
        writes.set(body, (writes.get(body) ?? 0) + 1);
        await hold?.();
        return { body: "ok" };
      }),
    );
    const write = (id, body, next) =>
      `- { id: ${id}, kind: APICall, http: { url: "${shop.url}", method: POST, body: "${body}" }, routes: { default: ${next}, error: ${next} } }`;
    const steps = [
      write("reserve", "reserve {{ input }}", "review"),
      "- { id: review, kind: HumanInTheLoop, human: { message: Refund? }, routes: { approved: refund, rejected: END } }",
      write("refund", "refund {{ input }}", "count"),
      "- { id: count, kind: KV, kv: { operation: increment, key: refunds } }",
    ];
    const trigger = (more) => `trigger: { allow_side_effects: true${more} }`;
    const folder = project(
      workflow(steps.join("\n"), trigger("")) +
        workflow(
          write("tell", "slot {{ run.scheduled_at }}", "END"),
          trigger(', schedule: "* * * * * *"'),
          "tick",
        ),
      { AGENTGRAPH_DATABASE_URL: await newDatabase() },
    );
    await release(folder);
    const newWorker = () => processOn(folder, "worker", "--max-runs", "15");
    const [services, workers] = await Promise.all([
      Promise.all([0, 1].map(() => processOn(folder, "serve", "--port", "0"))),
      Promise.all([0, 1, 2].map(newWorker)),
    ]);
    let turn = 0;
    const call = (...request) =>
      insisting(() => services[turn++ % 2].call(request[0], TOKEN, ...request.slice(1)));

    /** As a person would: before sending a write again, it looks whether the shop has it. */
    let doubts = 0;
    const decide = async ({ run_id, approvals: [{ id, kind }] }) => {
      let decision = "approved";
      if (kind === "repeat") {
        doubts++;
        const { events } = (await call(`GET /v1/runs/${run_id}/trace`)).json;
        if (writes.has(events.findLast(({ write: isWrite }) => isWrite).request.body)) decision = "rejected";
      }
      const { status, text } = await call(`POST /v1/approvals/${id}`, { decision });
      assert.ok([200, 409].includes(status), text);
    };
    const finish = async (id) => {
      for (;;) {
        const { status, json: run, text } = await call(`GET /v1/runs/${id}`);
        assert.equal(status, 200, text);
        if (run.status === "waiting") await decide(run);
        else if (run.status === "running") await sleep(100);
        else return run;
      }
    };

    /** Each strikes while the shop keeps writes unanswered, which is the worst moment. */
    const duringWrites = async (strike) => {
      const [enough, over] = [Promise.withResolvers(), Promise.withResolvers()];
      let held = 0;
      // More than two workers can hold, so that each of the three has some.
      hold = () => (++held > 30 && enough.resolve(), over.promise);
      await enough.promise;
      await strike(() => over.resolve((hold = undefined)));
    };
    const kill = (index) =>
      duringWrites(async (answer) => {
        workers[index].child.kill("SIGKILL");
        await workers[index].done;
        answer();
        workers[index] = await newWorker();
      });
    const restart = () => duringWrites((answer) => restartPostgresql(() => sleep(2000, answer())));
    const faults = new Map([
      [RUNS * 0.1, () => kill(0)],
      [RUNS * 0.3, restart],
      [RUNS * 0.5, () => kill(1)],
    ]);

    let striking = Promise.resolve();
    const counts = [];
    const numbers = Array.from({ length: RUNS }, (_, number) => number).values();
    const client = async () => {
      for (const input of numbers) {
        if (faults.has(input)) striking = striking.then(faults.get(input));
        const headers = { "idempotency-key": String(input) };
        const { json, text } = await call("POST /v1/workflows/main/runs", { input }, { headers });
        assert.ok(json.run_id, text);
        const run = await finish(json.run_id);
        assert.equal(run.status, "completed", JSON.stringify(run));
        counts.push(run.output);
      }
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
    await striking;

    const { runs: ticks } = (await call("GET /v1/runs?workflow=tick&limit=500")).json;
    for (const { run_id } of ticks) assert.equal((await finish(run_id)).status, "completed");
    const sent = (word) => [...writes.keys()].filter((body) => body.startsWith(word));
    const seconds = sent("slot")
      .map((body) => Date.parse(body.slice(5)) / 1000)
      .sort((one, other) => one - other)
      .slice(0, ticks.length);
    assert.deepEqual(
      [...writes].filter(([, times]) => times > 1),
      [],
    );
    assert.deepEqual([sent("reserve").length, sent("refund").length], [RUNS, RUNS]);
    assert.deepEqual([new Set(counts).size, Math.max(...counts)], [RUNS, RUNS]);
    assert.equal(seconds.at(-1) - seconds[0] + 1, ticks.length, "a slot was not fired");
    assert.ok(doubts > 0, "no kill cut a write off");
  });
});
