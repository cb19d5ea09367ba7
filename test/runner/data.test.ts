import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt } from "../support/project.ts";
import { stepRunner } from "../support/steps.ts";

const kv = (operation, more) => ({ kind: "KV", kv: { operation, ...more } });
const record = (operation, more) => ({ kind: "ModelOp", record: { model: "tickets", operation, ...more } });
const table = (...fields) => document("ModelDefinition", "tickets", `fields: [${fields.join(", ")}]`);
const NUMBER = "{ name: number, type: integer, primary_key: true }";
const TITLE = "{ name: title, type: string, required: true, unique: true }";
const STATE = "{ name: state, type: enum, enum_values: [open, done], default: open }";

describe("KV", () => {
  it("keeps values between runs, with no leave for side effects", async () => {
    const data = stepRunner();
    const output = (step) => data.output(step, {}, {});
    await output([kv("set", { key: "a", value: { n: [1] } }), kv("set", { key: "b", value: false })]);
    assert.deepEqual(await output(kv("list")), [
      { key: "a", value: { n: [1] } },
      { key: "b", value: false },
    ]);
    assert.equal(await output(kv("get", { key: "b", default: "none" })), false);
    assert.equal(await output(kv("get", { key: "b", default: "none", collection: "other" })), "none");
    assert.deepEqual(
      [await output(kv("delete", { key: "a" })), await output(kv("delete", { key: "a" }))],
      [true, false],
    );
    assert.match(
      await data.failure({ ...kv("set", { key: "a", value: 1 }), effect: "write" }, {}, {}),
      /^side_effects_not_approved/,
    );
  });

  it("loses no increment of parallel steps", async () => {
    const map = {
      over: Array(30).fill(2),
      concurrency: 10,
      steps: [{ id: "add", ...kv("increment", { key: "n", by: "{{ item }}" }) }],
    };
    assert.equal(await stepRunner().output([{ kind: "Map", map }, kv("get", { key: "n" })]), 60);
  });

  it("refuses an empty key, a huge value and a sum of text", async () => {
    const data = stepRunner();
    const set = kv("set", { key: "{{ key }}", value: "{{ value }}" });
    assert.match(await data.failure(set, { key: null, value: 1 }), /^invalid_input: A key is text/);
    assert.match(await data.failure(set, { key: "k", value: "x".repeat(1_100_000) }), /1 MB/);
    assert.match(
      await data.failure([set, kv("increment", { key: "k" })], { key: "k", value: "many" }),
      /needs numbers/,
    );
  });
});

describe("ModelOp", () => {
  it("creates, reads, lists, updates and deletes", async () => {
    const data = stepRunner(table(NUMBER, TITLE, STATE));
    const first = { number: 1, title: "Late", state: "open" };
    assert.deepEqual(
      await data.output(record("create", { payload: "{{ input }}" }), { number: "1", title: "Late" }, {}),
      first,
    );
    await data.output(record("create", { payload: { number: 2, title: 42 } }));
    const second = { number: 2, title: "42", state: "done" };
    assert.deepEqual(
      await data.output(record("update", { record_id: "2", payload: { state: "done" } })),
      second,
    );
    assert.deepEqual(await data.output(record("list", { filters: { state: "open" } })), [first]);
    assert.deepEqual(await data.output(record("list", { order: "newest", limit: 1 })), [second]);
    assert.deepEqual(await data.output(record("delete", { record_id: 1 })), first);
    assert.equal(await data.output(record("read", { record_id: 1 })), null);
  });

  it("holds a run's values to the definition", async () => {
    const data = stepRunner(table(NUMBER, TITLE, STATE));
    const create = record("create", { payload: "{{ input }}" });
    await data.output(create, { number: 1, title: "a" });
    await data.output(create, { number: 2, title: "b" });
    const faults = [
      [{ number: 1, title: "c" }, /has 1 in "number" already/],
      [{ number: 3 }, /also needs "title"/],
      [{ number: 3, title: null }, /cannot be null/],
      [{ number: "9007199254740993", title: "c" }, /takes a whole number/],
      [{ number: 3, title: "c", state: "gone" }, /one of "open", "done"/],
      [{ number: 3, titel: "c" }, /Did you mean "title"/],
    ];
    for (const [payload, fault] of faults) assert.match(await data.failure(create, payload), fault);
    assert.match(await data.failure(record("update", { record_id: 2, payload: { title: "a" } })), /already/);
    assert.equal((await data.output(record("update", { record_id: 2, payload: { title: "b" } }))).title, "b");
  });

  it("fills an id and the time by itself", async () => {
    const data = stepRunner(
      table("{ name: created_at, type: timestamp }", "{ name: day, type: date, default: today }"),
    );
    const { id, created_at, day } = await data.output(record("create", { payload: {} }));
    assert.match(`${id} ${created_at} ${day}`, /^[\da-f-]{36} \d{4}-.*Z \d{4}-\d\d-\d\d$/);
    assert.deepEqual(await data.output(record("read", { record_id: id })), { id, created_at, day });
  });

  it("loses nothing when the definition changes", async () => {
    const data = stepRunner(table(NUMBER, TITLE, STATE));
    await data.output(record("create", { payload: { number: 1, title: "Late" } }));
    data.write(
      "others.agent.yaml",
      table("{ name: title, type: string, primary_key: true }", "{ name: owner, type: string }"),
    );
    assert.deepEqual(await data.output(record("list", { filters: { owner: null } })), [
      { title: "Late", owner: null },
    ]);
    await data.output(record("update", { record_id: "Late", payload: { owner: "Ann" } }));
    data.write("others.agent.yaml", table(NUMBER, TITLE, STATE));
    assert.deepEqual(await data.output(record("read", { record_id: 1 })), {
      number: 1,
      title: "Late",
      state: "open",
    });
  });
});

describe("the project's data", () => {
  const CHANGES = [kv("increment", { key: "n" }), record("create", { payload: { title: "{{ previous }}" } })];

  it("is fresh in each test case, and apart from that of runs", async () => {
    const cases = ["a", "b"].map((id) => `{ id: ${id}, expected: { when: 'output.title == "1"' } }`);
    const data = stepRunner(
      table(TITLE) + document("Tests", "t", `workflow: main\ncases: [${cases.join(", ")}]`),
    );
    await data.output(CHANGES);
    const { passed, failed } = (await data.cli("test", "--json")).json;
    assert.deepEqual([passed, failed, (await data.output(CHANGES)).title], [2, 0, "2"]);
  });

  it("is changed once by a run that dies after the change, before its journal has the result", async () => {
    const data = stepRunner(table(TITLE));
    await data.output(CHANGES);
    const starts = data.events.flatMap(({ type }, index) => (type === "call.started" ? index + 1 : []));
    const runs = await data.runs();
    const titles = [];
    for (const entry of starts) {
      await once(fork(new URL("killed-run.ts", import.meta.url), [data.root, String(entry)]), "exit");
      const [{ run_id, status }] = await runs.list(1);
      titles.push(status, (await runs.resume(run_id)).output.title);
    }
    assert.deepEqual(titles, ["interrupted", "2", "interrupted", "3"]);
    assert.equal((await data.output(record("list"))).length, 3);
  });

  it("is an agent's to use through tools, in the order of its calls", async () => {
    const calls = [
      { name: "note", args: { text: "it's late" } },
      { name: "recall", args: {} },
      { name: "find", args: { name: "' OR 1 --" } },
      { name: "open", args: { title: "Late" } },
      { name: "save", args: { name: "../main.agent.yaml" } },
      { name: "load", args: { name: "shop.sql" } },
    ];
    const model = await kept(
      startModelServer(({ messages }) => {
        const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
        return results.length === 0 ? { calls } : results.join("\n");
      }),
    );
    const documents =
      table(TITLE) + modelAt(model) + document("Connection", "db", "type: sql\nfile: shop.sql");
    const tools = [
      { id: "note", ...kv("set", { key: "k", value: "{{ text }}" }) },
      { id: "recall", ...kv("get", { key: "k" }) },
      {
        id: "find",
        kind: "SQL",
        sql: { connection: "db", query: "SELECT count(*) AS n FROM t WHERE name = {{ name }}" },
      },
      { id: "open", ...record("create", { payload: { title: "{{ title }}" } }) },
      { id: "save", kind: "FileWrite", file: { path: "out/{{ name }}", content: "x" } },
      { id: "load", kind: "FileRead", file: { path: "{{ name }}" } },
    ].map((tool) => ({ ...tool, description: "A tool." }));
    const agent = {
      kind: "AutonomousAgent",
      agent: { steering: "Help.", tools: tools.map(({ id }) => ({ ref: id })) },
    };
    const data = stepRunner(documents, { "shop.sql": "CREATE TABLE t AS SELECT 'Ann' AS name" });
    assert.match(
      await data.output([agent, ...tools]),
      /it's late.*it's late.*"n":0.*"title":"Late".*is refused.*CREATE TABLE/s,
    );
  });
});
