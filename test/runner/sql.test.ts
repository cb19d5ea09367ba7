import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import mysql from "mysql2/promise";
import pg from "pg";
import { startMysql, startPostgresql } from "../../scripts/support/data-servers.ts";
import { eventually } from "../support/eventually.ts";
import { document, project } from "../support/project.ts";
import { closedAddress } from "../support/servers.ts";
import { stepRunner } from "../support/steps.ts";

const PASSWORD = "p@ss/w#rd%1";
const sql = (query, more = {}, step = {}) => ({
  kind: "SQL",
  sql: { connection: "db", query, ...more },
  ...step,
});
const database = (spec, environment = { DB_PASSWORD: PASSWORD }, files = {}) =>
  stepRunner(document("Connection", "db", `type: sql\n${spec}`), files, environment);
const serverSpec = (url) => `url: ${url}\npassword: \${DB_PASSWORD}`;

/** What holds on every database. `endless` never gives a row, and `countless` gives them without end. */
function sqlContract({ open, endless, countless, server }) {
  let tables = 0;
  async function withTable() {
    const db = open();
    const t = `t${++tables}`;
    await db.output([
      sql(`CREATE TABLE ${t} (id BIGINT PRIMARY KEY, name VARCHAR(99))`),
      sql(
        `INSERT INTO ${t} VALUES (1, 'Ann'), (2, '7'), (9007199254740993, NULL), (9007199254740992, 'near')`,
      ),
    ]);
    const count = async () => (await db.output(sql(`SELECT count(*) AS n FROM ${t}`)))[0].n;
    return { db, t, count };
  }

  it("binds values, whatever they hold", async () => {
    const { db, t } = await withTable();
    const name = "x'); DROP TABLE t; -- ? $1 \\ {{ id }} 😀\u2028";
    assert.deepEqual(
      await db.output(sql(`INSERT INTO ${t} VALUES ({{ id }}, {{ name }})`), { id: 3, name }),
      { changed: 1, rows: [] },
    );
    const query = `SELECT id, name, 'it''s ?' AS q FROM ${t} /* ? */ WHERE name = {{ name }}{% if n %} LIMIT {{ n }}{% endif %};`;
    assert.deepEqual(await db.output(sql(query), { name, n: 1 }), [{ id: 3, name, q: "it's ?" }]);
    assert.deepEqual(await db.output(sql(`SELECT id FROM ${t} WHERE name = {{ name }}`), { name: 7 }), [
      { id: 2 },
    ]);
  });

  it("spreads a list after IN, an empty one too", async () => {
    const { db, t } = await withTable();
    const ids = async (test, list) =>
      (await db.output(sql(`SELECT id FROM ${t} WHERE id < 9 AND id ${test} ORDER BY id`), { list })).map(
        ({ id }) => id,
      );
    assert.deepEqual(
      [
        await ids("IN ({{ list }})", [2, 1]),
        await ids("not in {{ list }}", [2]),
        await ids("IN {{ list }}", []),
        await ids("NOT IN ({{ list }})", []),
      ],
      [[1, 2], [1], [], [1, 2]],
    );
  });

  it("keeps every digit of a big integer, both ways", async () => {
    const { db, t } = await withTable();
    for (const test of ["= {{ id }}", "IN ({{ id }}, {{ other }})"])
      assert.deepEqual(
        await db.output(sql(`SELECT * FROM ${t} WHERE id ${test}`), { id: "9007199254740993", other: 5 }),
        [{ id: "9007199254740993", name: null }],
      );
  });

  it("writes only in a step that is a write, in a run that allows it", async () => {
    const { db, t, count } = await withTable();
    assert.match(await db.failure(sql(`-- tidy\nDELETE FROM ${t}`), {}, {}), /^side_effects_not_approved/);
    for (const query of [`DELETE FROM ${t}`, `DROP TABLE ${t}`])
      assert.match(await db.failure(sql(query, {}, { effect: "read" })), /^resource_denied.*"effect: write"/);
    assert.match(await db.failure(sql(`WITH x AS (SELECT 1) DELETE FROM ${t}`)), /^resource_denied/);
    for (const query of [`SELECT 1; COMMIT; DELETE FROM ${t}`, `DELETE FROM ${t}; SELECT 1`])
      assert.match(await db.failure(sql(query)), /^node_error/);
    assert.equal(await count(), 4);
  });

  it("forgets a statement that switches read-only off", async () => {
    const { db, t, count } = await withTable();
    const off =
      server === "SQLite"
        ? "PRAGMA query_only = OFF"
        : server === "MySQL"
          ? "SET SESSION TRANSACTION READ WRITE"
          : "SET default_transaction_read_only = off";
    const { error } = await db.run(
      [off, `DELETE FROM ${t}`].map((query) => sql(query, {}, { effect: "read" })),
    );
    assert.deepEqual([error.step, error.code, await count()], ["s1", "resource_denied", 4]);
  });

  it("fails past its row limit, without reading on", async () => {
    const { db, t } = await withTable();
    assert.equal((await db.output(sql(`SELECT id FROM ${t}`, { max_rows: 4 }))).length, 4);
    assert.match(await db.failure(sql(`SELECT id FROM ${t}`, { max_rows: 3 })), /more than 3 rows/);
    assert.match(await db.failure(sql(countless)), /more than 1,000 rows/);
    assert.equal((await db.output(sql(`${countless} LIMIT 400`))).length, 400);
  });

  it("names a fault in the statement", async () => {
    const db = open();
    await db.output(sql("CREATE TABLE IF NOT EXISTS made (id INT)"));
    assert.match(await db.failure(sql("SELECT * FROM nowhere")), /^node_error.*nowhere/);
    assert.match(await db.failure(sql("SELECT 1 AS a, 2 AS a")), /Two columns are named "a"/);
    assert.match(await db.failure(sql(`SELECT ${server === "PostgreSQL" ? "$1" : "?"}`)), /gets no value/);
  });

  it("ends a write that times out, and does not send it again", async () => {
    const { db, t, count } = await withTable();
    const message = await db.failure(
      sql(`INSERT INTO ${t} (id) ${endless}`, { timeout: 0.5, retry: { backoff: 0 } }),
    );
    assert.match(message, /^timeout.*not sent again/);
    // This would wait on the first one's lock.
    await db.output(sql(`ALTER TABLE ${t} ADD COLUMN more INT`, { timeout: 10 }));
    assert.equal(await count(), 4);
  });

  it("works, and is tested, from the command line in any time zone", async () => {
    const { db, t } = await withTable();
    db.define(sql(`SELECT name FROM ${t} WHERE id = 1`));
    assert.deepEqual(
      (await db.start(["run", "main.agent.yaml", "--json"], { TZ: "Pacific/Auckland" }).done).json.output,
      [{ name: "Ann" }],
    );
    assert.match(
      (await db.cli("connection", "db", "--json")).json.message,
      new RegExp(`^Connected to ${server} \\d.*has \\d+ table`),
    );
  });
}

/** What holds on both servers. `sleeping` counts the statements that are under way in `sleep`. */
function serverContract({ url, sleep, sleeping, drop }) {
  it("ends the statement on the server when the run is cancelled", async () => {
    const db = database(serverSpec(url()));
    db.define(sql(sleep));
    const { child, done } = db.start(["run", "main.agent.yaml", "--json"]);
    await eventually(async () => assert.equal((await sleeping()).length, 1));
    child.kill("SIGINT");
    assert.equal((await done).json.status, "cancelled");
    await eventually(async () => assert.equal((await sleeping()).length, 0));
  });

  it("answers more statements at once than it has connections", async () => {
    const steps = [{ id: "one", ...sql("SELECT 1 AS n") }];
    const map = { over: Array.from({ length: 200 }, () => 1), concurrency: 200, steps };
    assert.equal((await database(serverSpec(url())).output({ kind: "Map", map })).length, 200);
  });

  it("does not repeat a write whose connection was lost", async () => {
    const failing = database(serverSpec(url())).failure(
      sql(sleep, { retry: { backoff: 0 } }, { effect: "write" }),
    );
    await drop(await eventually(async () => (await sleeping())[0] ?? assert.fail()));
    assert.match(await failing, /^resource_unavailable.*not sent again/);
  });

  it("tells a wrong password from a server that is down, and shows no password", async () => {
    const denied = await database(serverSpec(url()), { DB_PASSWORD: "not-the-password" }).failure(
      sql("SELECT 1"),
    );
    assert.match(denied, /^resource_denied/);
    const down = url().replace(/127.*\//, `${new URL(await closedAddress()).host}/`);
    const message = await database(serverSpec(down)).failure(
      sql("DELETE FROM t", { retry: { attempts: 2, backoff: 0 } }),
    );
    assert.match(
      message,
      /^resource_unavailable: After 2 attempts: Could not connect to \w+:\/\/127.0.0.1:\d+: the connection was refused/,
    );
    assert.deepEqual(
      await database(serverSpec(url()))
        .output(sql("SELECT {{ p }} AS p"), { p: PASSWORD })
        .then(([{ p }]) => p.includes(PASSWORD)),
      false,
    );
  });
}

describe("SQL on SQLite", () => {
  const open = () => database("file: data/shop.db");
  const counting = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)";
  sqlContract({
    open,
    server: "SQLite",
    endless: `${counting} SELECT count(*) FROM c`,
    countless: `${counting} SELECT n FROM c`,
  });

  it("reaches no other file", async () => {
    const db = open();
    const outside = project({}).root;
    await db.output(sql("CREATE TABLE t (id)"));
    for (const query of [`; /**/ ATTACH '${outside}/a.db' AS a`, `VACUUM INTO '${outside}/a.db'`])
      for (const effect of ["read", "write"])
        assert.match(await db.failure(sql(query, {}, { effect })), /^resource_denied/);
    const linked = database("file: out/a.db");
    symlinkSync(outside, join(linked.root, "out"));
    assert.match(await linked.failure(sql("CREATE TABLE t (id)")), /leads out of its folder/);
    assert.equal(existsSync(join(outside, "a.db")), false);
    assert.match(
      await database("file: ${DB}", { DB: ".agentgraph/runs.db" }).failure(sql("SELECT 1")),
      /cannot reach ".agentgraph"/,
    );
  });

  it("lets parallel steps write", async () => {
    const steps = [{ id: "add", ...sql("INSERT INTO t VALUES ({{ item }})") }];
    const map = { kind: "Map", map: { over: [1, 2, 3, 4, 5, 6], concurrency: 3, steps } };
    assert.deepEqual(
      await open().output([sql("CREATE TABLE t (n)"), map, sql("SELECT sum(n) AS n FROM t")]),
      [{ n: 21 }],
    );
  });

  it("makes no file for a read", async () => {
    const db = open();
    assert.match(await db.failure(sql("SELECT 1")), /no database "data\/shop.db"/);
    assert.equal(existsSync(join(db.root, "data")), false);
  });

  it("reads a script as a database, and never changes it", async () => {
    const db = database(
      "file: shop.sql",
      {},
      { "shop.sql": "\uFEFFCREATE TABLE t (v); INSERT INTO t VALUES (x'00ff'), (1.5);" },
    );
    assert.deepEqual(await db.output(sql("SELECT v, {{ yes }} AS yes FROM t"), { yes: true }), [
      { v: "AP8=", yes: 1 },
      { v: 1.5, yes: 1 },
    ]);
    assert.match(await db.failure(sql("DELETE FROM t")), /can only be read/);
    assert.match(await db.failure(sql("DELETE FROM t", {}, { effect: "read" })), /^resource_denied/);
  });

  it("undoes a write that returns too many rows, and takes a trigger as one statement", async () => {
    const db = open();
    await db.output([
      sql("CREATE TABLE t (id)"),
      sql("CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; SELECT 2; END;"),
    ]);
    assert.match(
      await db.failure(sql("INSERT INTO t VALUES (1), (2) RETURNING id", { max_rows: 1 })),
      /more than 1 rows/,
    );
    assert.deepEqual(await db.output([sql("INSERT INTO t VALUES (3)"), sql("DELETE FROM t RETURNING id")]), {
      changed: 1,
      rows: [{ id: 3 }],
    });
  });
});

describe("SQL on PostgreSQL", () => {
  let server, admin;
  const url = () => `postgresql://app@127.0.0.1:${server.port}/shop`;
  const open = () => database(serverSpec(url()));
  before(async function () {
    this.timeout(600_000);
    server = await startPostgresql();
    admin = new pg.Client({ host: "127.0.0.1", port: server.port, user: "postgres", database: "postgres" });
    await admin.connect();
    await admin.query(`CREATE USER app PASSWORD '${PASSWORD}'`);
    await admin.query("CREATE DATABASE shop OWNER app");
  });
  after(async () => {
    await admin?.end();
    await server?.stop();
  });
  sqlContract({
    open,
    server: "PostgreSQL",
    endless: "SELECT 5 FROM pg_sleep(600)",
    countless: "SELECT generate_series(1, 9000000000) AS n",
  });
  serverContract({
    url,
    sleep: "SELECT pg_sleep(600)",
    sleeping: async () =>
      (await admin.query("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).rows,
    drop: ({ pid }) => admin.query("SELECT pg_terminate_backend($1)", [pid]),
  });

  it("does not send the machine's own PGPASSWORD", async () => {
    const { json } = await database(`url: ${url()}`, { PGPASSWORD: PASSWORD }).cli(
      "connection",
      "db",
      "--json",
    );
    assert.match(json.message, /password authentication failed/);
  });

  it("keeps decimals, dates and arrays exact", async () => {
    const query = `SELECT 12345678901234567890.10 AS d, DATE '2030-01-31' AS day, TIMESTAMP '2030-01-31 00:30' AS wall,
      TIMESTAMPTZ '2030-01-31 00:30+02' AS at, ARRAY[1.10, NULL] AS ds, ARRAY[{{ n }}::int8, 9007199254740993] AS ns,
      {{ json }}::jsonb || '{"id": 9007199254740993}' AS j, '{"a": 1}'::jsonb ? 'a' AS has, 'NaN'::float8 AS nan, '\\x00ff'::bytea AS b`;
    assert.deepEqual(await open().output(sql(query), { n: 1, json: { a: [1] } }), [
      {
        d: "12345678901234567890.10",
        day: "2030-01-31",
        wall: "2030-01-31 00:30:00",
        at: "2030-01-30T22:30:00Z",
        ds: ["1.10", null],
        ns: [1, "9007199254740993"],
        j: { a: [1], id: "9007199254740993" },
        has: true,
        nan: "NaN",
        b: "AP8=",
      },
    ]);
  });

  it("counts the rows that a write returns, and lets no block of code write in a read", async () => {
    const db = open();
    const { changed, rows } = await db.output([
      sql("CREATE TABLE many (n INT)"),
      sql("INSERT INTO many SELECT generate_series(1, 450) RETURNING n"),
    ]);
    assert.deepEqual([changed, rows.length], [450, 450]);
    for (const first of ["SET TRANSACTION READ WRITE", "COMMIT"])
      assert.match(
        await db.failure(sql(`DO $$ BEGIN ${first}; DELETE FROM many; END $$`, {}, { effect: "read" })),
        /refused/,
      );
    assert.deepEqual(await db.output(sql("SELECT count(*) FROM many")), [{ count: 450 }]);
  });
});

describe("SQL on MySQL", () => {
  let server, admin;
  const url = () => `mysql://app@127.0.0.1:${server.port}/shop`;
  const open = () => database(serverSpec(url()));
  before(async function () {
    this.timeout(600_000);
    server = await startMysql();
    admin = await mysql.createConnection({
      host: "127.0.0.1",
      port: server.port,
      user: "root",
      multipleStatements: true,
    });
    await admin.query(
      `CREATE DATABASE shop; CREATE USER app IDENTIFIED BY '${PASSWORD}'; GRANT ALL ON shop.* TO app`,
    );
  });
  after(async () => {
    await admin?.end();
    await server?.stop();
  });
  const numbers = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 500)";
  sqlContract({
    open,
    server: "MySQL",
    endless: "SELECT SLEEP(600)",
    countless: `${numbers} SELECT a.n FROM c a, c b, c d`,
  });
  serverContract({
    url,
    sleep: "SELECT SLEEP(600)",
    sleeping: async () =>
      (await admin.query("SELECT id FROM performance_schema.processlist WHERE state = 'User sleep'"))[0],
    drop: ({ id }) => admin.query(`KILL ${id}`),
  });

  it("keeps decimals and dates exact", async () => {
    const output = await open().output(
      [
        sql("CREATE TABLE kinds (d DECIMAL(30, 2), day DATE, wall DATETIME, at TIMESTAMP, j JSON, b BLOB)"),
        sql(
          `INSERT INTO kinds VALUES ({{ d }}, '2030-01-31', '2030-01-31 00:30', '2030-01-31 00:30:00+02:00', '{"id": 9007199254740993}', x'00ff')`,
        ),
        sql("SELECT * FROM kinds"),
      ],
      { d: "12345678901234567890.10" },
    );
    assert.deepEqual(output, [
      {
        d: "12345678901234567890.10",
        day: "2030-01-31",
        wall: "2030-01-31 00:30:00",
        at: "2030-01-30T22:30:00Z",
        j: { id: "9007199254740993" },
        b: "AP8=",
      },
    ]);
  });

  it("checks the server's certificate when the URL asks for TLS", async () =>
    assert.match(
      await database(serverSpec(`${url()}?ssl-mode=REQUIRED`)).failure(sql("SELECT 1")),
      /certificate/,
    ));
});
