import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { Cluster } from "../../service/cluster/cluster.ts";
import { inOrder, numbering } from "../../service/cluster/relay.ts";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { newDatabase, query, restartPostgresql } from "../support/postgresql.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import {
  eventsIn,
  jwt,
  processOn,
  release,
  SECRET,
  serviceOn,
  serving,
  storeOf,
  TOKEN,
} from "../support/service.ts";

const START = "POST /v1/workflows/main/runs";
const AGENT = "- { id: answer, agent: { prompt: '{{ input }}' } }";
const ECHO = '- { id: reply, kind: Response, response: "{{ input }}" }';
const ASK =
  "- { id: ask, kind: HumanInTheLoop, human: { message: Go? }, routes: { approved: next, rejected: END } }";

const onWorkers = async (files, options, environment) =>
  serving(files, options, { AGENTGRAPH_DATABASE_URL: await newDatabase(), ...environment });
const inDatabase = ({ folder }, sql) => query(folder.host.environment.AGENTGRAPH_DATABASE_URL, sql);
const withStatus = (client, id, status) =>
  eventually(async () => {
    const run = await client.get(`/v1/runs/${id}`);
    assert.equal(run.status, status);
    return run;
  });

describe("workers", () => {
  it("take up what was stored before they came, and a cancel needs none", async () => {
    const client = await onWorkers(workflow(ECHO), { workers: 0 });
    const [left, dropped] = [
      await client.run({ input: "a", wait: false }),
      await client.run({ input: "b", wait: false }),
    ];
    const { json: cancelled } = await client.call(`POST /v1/runs/${dropped.run_id}/cancel`, TOKEN);
    assert.deepEqual(
      [cancelled.status, (await client.get(`/v1/runs/${left.run_id}`)).status],
      ["cancelled", "running"],
    );
    rmSync(join(client.folder.root, ".agentgraph"), { recursive: true });
    await processOn(client.folder, "worker");
    assert.equal((await withStatus(client, left.run_id, "completed")).output, "a");
    assert.ok(!readdirSync(client.folder.root).includes(".agentgraph"));
  });

  it("are not needed to cancel a run whose worker has died", async () => {
    const client = await onWorkers(workflow(ECHO), { workers: 0 });
    const { run_id } = await client.run({ input: "a", wait: false });
    await inDatabase(
      client,
      `UPDATE agentgraph.runs SET owner = 'gone', lease_until = ${Date.now() + 600_000}`,
    );
    const cancelling = client.call(`POST /v1/runs/${run_id}/cancel`, TOKEN);
    const expire = "UPDATE agentgraph.runs SET lease_until = 0 WHERE cancel_requested = 1 RETURNING id";
    await eventually(async () => assert.equal((await inDatabase(client, expire)).length, 1));
    assert.equal((await cancelling).json.status, "cancelled");
  });

  it("do and count nothing more of a run that another has taken over", async () => {
    const { promise, resolve } = Promise.withResolvers();
    const shop = await kept(startServer(({ url }) => (url === "/slow" ? promise : { body: "ok" })));
    const client = await onWorkers(
      workflow(`
        - { id: get, kind: APICall, http: { url: "${shop.url}/slow" }, routes: { default: END, error: alarm } }
        - { id: alarm, kind: APICall, http: { url: "${shop.url}/alarm" } }`),
    );
    await client.run({ wait: false });
    await shop.request();
    const takeOver = `UPDATE agentgraph.runs SET fence = fence + 1, lease_until = ${Date.now() + 600_000}`;
    await inDatabase(client, takeOver);
    resolve({ body: "late" });
    await eventually(() => assert.match(client.doer.lines.at(-1), /^Another process has taken over/));
    assert.doesNotMatch((await client.doer.call("GET /metrics", TOKEN)).text, /runs_total\{/);
    assert.equal(shop.requests.length, 1);
  });

  it("pass over notifications that are not theirs", async () => {
    const client = await onWorkers(workflow(ECHO));
    await inDatabase(client, `NOTIFY agentgraph; NOTIFY agentgraph, '[["error"]]'`);
    assert.equal((await client.run({ input: "a" })).output, "a");
  });

  it("complete a stream's text from the result if its last pieces are lost", async () => {
    const cluster = await Cluster.open(await newDatabase());
    const texts = [];
    const following = cluster.following(
      "r",
      ({ text }) => texts.push(text),
      async () => {
        cluster.relay("r")({ type: "text.delta", text: "All " });
        await eventually(() => assert.equal(texts.length, 1));
        return { output: "All of it." };
      },
    );
    await following.finally(() => cluster.close().then(() => cluster.store.close()));
    assert.deepEqual(texts, ["All ", "of it."]);
  });

  it("are not held by runs that wait for a person", async () => {
    const client = await onWorkers(workflow(`${ASK}\n${ECHO.replace("reply", "next")}`), { workers: 0 });
    await processOn(client.folder, "worker", "--max-runs", "1");
    const waiting = await Promise.all(["a", "b", "c"].map((input) => client.run({ input })));
    const decided = waiting.map(({ approvals }) =>
      client.call(`POST /v1/approvals/${approvals[0].id}`, TOKEN, { decision: "approved" }),
    );
    assert.deepEqual(
      (await Promise.all(decided)).map(({ json }) => json.output),
      ["a", "b", "c"],
    );
  });

  it("share KV, tables and memory", async () => {
    const steps = `
      - { id: add, kind: ModelOp, record: { model: notes, operation: create, payload: { text: "{{ input }}" } } }
      - { id: all, kind: ModelOp, record: { model: notes, operation: list } }
      - { id: count, kind: KV, kv: { operation: increment, key: n } }
      - { id: reply, kind: Response, response: "{{ steps.all | map: 'text' | join: '' }} {{ steps.count }} {{ history.size }}" }`;
    const table = document("ModelDefinition", "notes", "fields: [{ name: text, type: string }]");
    const first = await onWorkers(workflow(steps) + table);
    assert.equal((await first.run({ input: "a", session: "s" })).output, "a 1 0");
    await first.close();
    const { output } = await (await serviceOn(first.folder)).run({ input: "b", session: "s" });
    assert.match(output, /^ab 2 [1-9]$/);
  });

  it("refuse a deployment that keeps data on one machine's disk, and say why", async () => {
    const { get } = await onWorkers(
      workflow("- { id: a, kind: FileRead, file: { connection: disk, path: a.txt } }", "", "folder") +
        workflow("- { id: a, kind: SQL, sql: { connection: db, query: SELECT 1 } }", "", "sqlite") +
        workflow("- { id: save, kind: FileWrite, file: { path: a.txt, content: a } }", "", "writer") +
        workflow("- { id: a, kind: Subflow, subflow: { workflow: writer } }", "", "caller") +
        workflow("- { id: a, kind: APICall, http: { connection: crm, url: / } }", "", "forwarder") +
        workflow("- { id: a, kind: FileRead, file: { path: main.agent.yaml } }", "", "reader") +
        document("Connection", "disk", "type: storage\nfolder: data") +
        document("Connection", "db", "type: sql\nfile: data.db") +
        document("Connection", "crm", "type: http\nurl: http://127.0.0.1:1\nforward_token: true"),
    );
    const { workflows, refusals } = await get("/v1/workflows");
    const reasons = Object.fromEntries(refusals.map(({ name, reason }) => [name, reason]));
    assert.deepEqual(
      workflows.map(({ name }) => name),
      ["reader"],
    );
    assert.match(reasons.folder, /"disk" is a local folder.*bucket/);
    assert.match(reasons.sqlite, /"db" is a local SQLite file/);
    for (const name of ["writer", "caller"])
      assert.match(reasons[name], /"save" writes to the project's folder/);
    assert.match(reasons.forwarder, /AGENTGRAPH_WORKER_SECRET/);
  });

  it("get a caller's JWT, which the database has only sealed, and only until the run ends", async () => {
    const shop = await kept(startServer(() => ({ body: "ok" })));
    const { run, call, folder } = await onWorkers(
      workflow(`${ASK}\n- { id: next, kind: APICall, http: { connection: shop, url: / } }`) +
        document("Connection", "shop", `type: http\nurl: ${shop.url}\nforward_token: true`),
      {},
      { AGENTGRAPH_WORKER_SECRET: `worker ${SECRET}` },
    );
    const stored = (table) => inDatabase({ folder }, `SELECT * FROM agentgraph.${table}`);
    const ann = await jwt("ann");
    const { approvals } = await run({}, ann);
    const whileWaiting = await Promise.all(["runs", "journal", "job"].map(stored));
    assert.ok(whileWaiting[0][0].sealed_token && !JSON.stringify(whileWaiting).includes(ann.split(".")[2]));
    await call(`POST /v1/approvals/${approvals[0].id}`, TOKEN, { decision: "approved" });
    assert.deepEqual(
      [shop.requests[0].headers.authorization, (await stored("runs"))[0].sealed_token],
      [`Bearer ${ann}`, null],
    );
  });

  it("leave a run to another on SIGTERM, and the caller's stream starts its text again", async () => {
    const model = await kept(
      startModelServer((_body, stream, count) =>
        count === 1 ? stream.write("Half of an answer that goes no ") : ["All ", "of it."],
      ),
    );
    const { open, folder } = await onWorkers(workflow(AGENT) + modelAt(model), { workers: 0 });
    const first = await processOn(folder, "worker", "--grace", "0");
    let text = "";
    for await (const piece of (await open(START, TOKEN, { input: "hi", stream: true })).body.pipeThrough(
      new TextDecoderStream(),
    )) {
      text += piece;
      if (!text.includes("Half") || first.child.killed) continue;
      first.child.kill("SIGTERM");
      await processOn(folder, "worker");
    }
    const events = eventsIn(text);
    const since = events.slice(events.findIndex(({ event }) => event === "text.reset"));
    assert.deepEqual(
      [since.map((one) => one.text ?? "").join(""), events.at(-1).output],
      ["All of it.", "All of it."],
    );
  });

  it("keep the answer to a write while the database is away, and meanwhile the service answers 503", async () => {
    const { promise, resolve } = Promise.withResolvers();
    const shop = await kept(startServer(() => promise));
    const steps = `- { id: pay, kind: APICall, http: { url: "${shop.url}", method: POST } }`;
    const { run, call, doer } = await onWorkers(workflow(steps, "trigger: { allow_side_effects: true }"));
    const running = run();
    await shop.request();
    await restartPostgresql(async () => {
      resolve({ body: "paid" });
      const { status, headers } = await call(START, TOKEN, {});
      assert.deepEqual([status, headers.get("retry-after")], [503, "1"]);
    });
    assert.deepEqual([(await running).output, shop.requests.length], ["paid", 1]);
    assert.match(doer.lines.join("\n"), /The database cannot be reached: [^]*The database answers again/);
  });

  it("end after SIGTERM even if the database never answers", async function () {
    if (process.platform === "win32") this.skip();
    const client = await onWorkers(workflow(ECHO), { workers: 0 });
    const { child, done } = await processOn(client.folder, "worker", "--grace", "0");
    const { database } = await storeOf(client.folder);
    await database.transaction(async (queries) => {
      await queries.query("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK TABLE runs");
      const blocked =
        "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%UNION%'";
      await eventually(async () => assert.equal((await inDatabase(client, blocked)).length, 1));
      child.kill("SIGTERM");
      const { code, stderr } = await done;
      assert.deepEqual([code, /past its grace/.test(stderr)], [1, true]);
    });
  });

  it("give up a run that has ended its process five times", async () => {
    const client = await onWorkers(workflow(ECHO), { workers: 0 });
    const store = await storeOf(client.folder);
    const ids = [];
    for (const times of [4, 5]) {
      const { run_id } = await client.run({ input: "a", wait: false });
      const events = JSON.stringify(
        Array.from({ length: times }, () => ({ type: "run.resumed", at: Date.now() })),
      );
      const batch = {
        events,
        asked: [],
        withdrawn: [],
        turns: [],
        status: "running",
        mock: false,
        isHandedOver: true,
      };
      await store.append(await store.claim(run_id), batch);
      ids.push(run_id);
    }
    await serviceOn(client.folder);
    await withStatus(client, ids[0], "completed");
    assert.match((await withStatus(client, ids[1], "failed")).error.message, /taken up 5 times/);
  });

  it("say what they lack", async () => {
    const folder = project(workflow(ECHO));
    await release(folder);
    const { code, stderr } = await folder.cli("worker");
    assert.deepEqual([code, /set AGENTGRAPH_DATABASE_URL/.test(stderr)], [2, true]);
  });

  it("never give a caller text with a hole in it, whichever notifications are lost", () =>
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.string({ unit: "grapheme", minLength: 1 }), fc.boolean())),
        (pieces) => {
          let shown = "";
          let isLost = false;
          const receive = inOrder(
            (event) => (shown = event.type === "text.reset" ? "" : shown + (event.text ?? "")),
          );
          const send = numbering((relayed) => isLost || receive(relayed));
          send({ type: "step.started", step: "a" });
          for (const [text, lost] of pieces) {
            isLost = lost;
            send({ type: "text.delta", text });
          }
          const whole = pieces.map(([text]) => text).join("");
          assert.ok(pieces.some(([, lost]) => lost) ? whole.startsWith(shown) : whole === shown);
        },
      ),
      { seed: 8 },
    ));
});
