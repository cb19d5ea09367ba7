import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { openSqliteInMemory } from "../../runner/store/sqlite.ts";
import { Store } from "../../runner/store/store.ts";
import { rollBack } from "../../runner/versions/deploy.ts";
import { figuresOf, latencyMeasure, trafficOf } from "../../service/operations/figures.ts";
import { TrafficCounter } from "../../service/operations/traffic-counter.ts";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";
import { onEachStore, everyScope, release, serviceOn, serving, TOKEN } from "../support/service.ts";

const HOUR = 3_600_000;
const STEPS = `
  - id: pick
    kind: Router
    match: { field: input }
    routes: { bad: fail, ask: review, default: answer }
  - { id: fail, kind: Response, status: failed, response: "No good" }
  - { id: review, kind: HumanInTheLoop, human: { message: "Well?" }, routes: { approved: END, rejected: END } }
  - { id: answer, kind: Agent, agent: { model: stand-in, prompt: "Echo {{ input }}" } }`;
const FILES = (more = "") => ({
  "main.agent.yaml": workflow(STEPS, more),
  "model.agent.yaml": document("AgentModel", "stand-in", "provider: mock"),
});

onEachStore("the service's figures", () => {
  it("adds up the runs of several processes, past pruning and a restart", async () => {
    const one = await serving(FILES());
    const other = await serviceOn(one.folder);
    let tokens = 0;
    for (const input of ["a", "bad", "b", "ask", "c"])
      for (const service of [one, other]) tokens += (await service.run({ input })).usage.total_tokens;
    await one.close();
    await other.close();

    const { get } = await serviceOn(one.folder, { keepDays: 1e-9 });
    await eventually(async () =>
      assert.deepEqual(
        (await get("/v1/runs")).runs.map(({ status }) => status),
        ["waiting", "waiting"],
      ),
    );
    assert.ok(tokens > 0);
    for (const window of ["1h", "6h", "24h", "7d"]) {
      const { total, points, versions } = await get(`/v1/traffic?window=${window}`);
      assert.deepEqual(
        [total.requests, total.completed, total.failed, total.success_rate, total.tokens],
        [10, 6, 2, 0.75, tokens],
      );
      assert.equal(
        points.reduce((sum, { requests }) => sum + requests, 0),
        10,
      );
      assert.deepEqual([points[0].success_rate, points[0].p95_ms], [null, null]);
      assert.deepEqual(versions, [{ workflow: "main", version: 1, ...total }]);
    }
  });

  it("gives each percentile within 5% of the true one", () =>
    fc.assert(
      fc.property(fc.array(fc.nat(2_000_000), { minLength: 1, maxLength: 300, size: "max" }), (times) => {
        const figures = figuresOf(times.map((time) => ({ measure: latencyMeasure(time), amount: 1 })));
        const sorted = times.toSorted((one, other) => one - other);
        for (const percent of [50, 95, 99]) {
          const exact = sorted[Math.ceil((times.length * percent) / 100) - 1];
          assert.ok(Math.abs(figures[`p${percent}_ms`] - exact) <= exact * 0.05 + 1);
        }
      }),
      { seed: 8 },
    ));

  it("holds no more points after a month than after a week", async () => {
    const database = openSqliteInMemory();
    const { traffic } = await Store.open(database);
    const sizes = [];
    for (let hour = 0; hour <= 24 * 30; hour++) {
      await traffic.add([{ workflow: "main", version: 1, at: hour * HOUR, measure: "requests", amount: 1 }]);
      await traffic.prune(hour * HOUR);
      sizes.push((await database.query("SELECT COUNT(*) AS size FROM traffic"))[0].size);
    }
    assert.equal(sizes.at(-1), sizes[24 * 7]);
    const requests = async (window) =>
      (await trafficOf(traffic, ["main"], window, 720 * HOUR)).total.requests;
    assert.deepEqual([await requests("1h"), await requests("24h"), await requests("7d")], [1, 24, 167]);
    await database.close();
  });

  it("leaves out the wait for a person, and keeps what the store refuses for the next try", async () => {
    const database = openSqliteInMemory();
    const { traffic } = await Store.open(database);
    const lines = [];
    const counter = new TrafficCounter(traffic, (line) => lines.push(line));
    const at = Date.now() - 2 * HOUR;
    const watcher = counter.observe({ workflow: "main", version: 1 });
    watcher.event({ type: "run.started", at });
    watcher.event({ type: "run.waiting", at: at + 5 });
    watcher.event({ type: "run.resumed", at: at + HOUR });
    watcher.event({ type: "run.finished", status: "completed", at: at + HOUR + 5 });
    await database.query("ALTER TABLE traffic RENAME TO away");
    await counter.flush();
    await counter.flush();
    await database.query("ALTER TABLE away RENAME TO traffic");
    await counter.flush();
    const { total } = await trafficOf(traffic, ["main"], "24h");
    assert.deepEqual([total.requests, total.completed, total.p99_ms, lines.length], [1, 1, 5, 1]);
    await database.close();
  });

  it("counts the wait for a worker", async () => {
    const store = await Store.open(openSqliteInMemory());
    const counter = new TrafficCounter(store.traffic, assert.fail);
    const at = Date.now();
    for (const [version, status] of [
      [1, "running"],
      [2, "waiting"],
    ]) {
      const watcher = counter.observe({ workflow: "main", version, status, startedAt: at - 5 });
      watcher.event({ type: "run.resumed", at });
      watcher.event({ type: "run.finished", status: "completed", at });
    }
    await counter.flush();
    const { versions } = await trafficOf(store.traffic, ["main"], "1h");
    assert.deepEqual(
      versions.map(({ p50_ms }) => p50_ms),
      [5, 0],
    );
    await store.close();
  });

  it("keeps the editor's service to this machine's store, and lends it the editor's secrets", async () => {
    const model = await kept(startModelServer(() => "Hello"));
    const folder = project(
      workflow("- { id: a, agent: { prompt: Hi } }") + modelAt(model, "api_key: ${KEY}"),
    );
    await release(folder);
    const lent = { readSecrets: async () => ({ KEY: "key-in-secret-storage" }) };
    const { run } = await serviceOn(folder, { lent, workers: 0 });
    assert.equal((await run()).output, "Hello");
    assert.equal(model.requests[0].headers.authorization, "Bearer key-in-secret-storage");
  });

  it("shows a workflow's figures and runs to its managers alone", async () => {
    const { run, call, get } = await serving(FILES("access: { owner: pay, use: [support] }"));
    const key = `sk-${"a1B2".repeat(10)}`;
    for (const input of ["ask", "bad", `use ${key}`]) await run({ input });
    const [manager, user] = [await everyScope("ann", "pay"), await everyScope("bob", "support")];
    const { live, ended } = await get("/v1/activity", manager);
    assert.deepEqual(
      [...live, ...ended].map(({ status, input }) => [status, input]),
      [
        ["waiting", "ask"],
        ["completed", "use [masked]"],
        ["failed", "bad"],
      ],
    );
    assert.ok(!JSON.stringify(ended).includes(key));
    assert.match((await get("/v1/activity?ending=failed", manager)).ended[0].outcome, /No good/);
    assert.equal((await get("/v1/traffic", manager)).total.requests, 3);
    assert.equal((await get("/v1/traffic", user)).total.requests, 0);
    assert.deepEqual(await get("/v1/activity", user), { live: [], more_live: false, ended: [] });
    for (const path of ["traffic", "activity", "rollouts"])
      assert.equal((await call(`GET /v1/${path}?workflow=main`, user)).status, 403);
    assert.equal((await call("GET /v1/traffic?window=1y", TOKEN)).status, 400);
  });

  it("notes each rollout once, however many processes see it", async () => {
    const one = await serving(FILES());
    const other = await serviceOn(one.folder);
    const served = async (count) => {
      await eventually(async () => assert.equal((await one.get("/v1/rollouts")).rollouts.length, count));
      for (const { get } of [one, other])
        await eventually(async () =>
          assert.equal((await get("/v1/workflows")).workflows[0].versions.length, count === 2 ? 2 : 1),
        );
    };
    await served(1);
    const path = join(one.folder.root, "main.agent.yaml");
    writeFileSync(path, readFileSync(path, "utf8").replace("Echo", "Say"));
    await release(one.folder, { canary: 10 });
    await served(2);
    await rollBack(one.folder.root, "main");
    await served(3);
    assert.deepEqual(
      (await other.get("/v1/rollouts")).rollouts.map(({ version, canary }) => [version, canary]),
      [
        [1, null],
        [1, { version: 2, weight: 10 }],
        [1, null],
      ],
    );
    assert.match((await one.get("/v1/logs")).lines.map(({ text }) => text).join(), /main@2 for 10%/);
  });
});
