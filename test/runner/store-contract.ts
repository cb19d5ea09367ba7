import assert from "node:assert/strict";
import { mock } from "node:test";
import { LeaseLost } from "../../runner/store/lease.ts";
import { KeyValues } from "../../runner/store/key-values.ts";
import { Records } from "../../runner/store/records.ts";
import { conversationOf, sessionPrefix } from "../../runner/store/batch.ts";
import { dropOldServedRuns } from "../../runner/store/pruning.ts";

const SNAPSHOT = { name: "w", file: "w.agent.yaml" };
const VERDICT = { decision: "approved", by: "tester", comment: "" };
const batch = (more = {}) => ({
  events: '[{"type":"x"}]',
  asked: [],
  withdrawn: [],
  turns: [],
  status: "running",
  mock: false,
  durable: false,
  ...more,
});

/** What every dialect must do. `open` gives a new, empty store. */
export function storeContract(open) {
  it("gives back a run's snapshot and its events in order", async () => {
    const store = await open();
    const lease = await store.create({ id: "r", snapshot: SNAPSHOT, keep: 10 }, batch({ events: '["a"]' }));
    await store.append(lease, batch({ events: '["secret","c"]', maskedEvents: '["masked","c"]' }));
    assert.deepEqual(await store.snapshot("r"), SNAPSHOT);
    assert.deepEqual(
      [await store.events("r", "exact"), await store.events("r", "safe")],
      [
        ["a", "secret", "c"],
        ["a", "masked", "c"],
      ],
    );
  });

  it("lets one holder at a time write, and shuts out the one before", async () => {
    const store = await open();
    const first = await store.create({ id: "r", snapshot: SNAPSHOT, keep: 10 }, batch());
    assert.equal(await store.claim("r"), "held");
    await store.release(first);
    const second = await store.claim("r");
    await assert.rejects(store.append(first, batch()), LeaseLost);
    await assert.rejects(store.renew(first), LeaseLost);
    await store.append(second, batch({ status: "completed" }));
    assert.deepEqual(
      [await store.claim("r"), await store.claim("other"), (await store.events("r", "exact")).length],
      ["finished", "unknown", 2],
    );
  });

  it("tells a holder that stood still after its commit that another has the run", async () => {
    const store = await open();
    const lease = await store.create({ id: "r", snapshot: SNAPSHOT, keep: 10 }, batch());
    const transaction = store.database.transaction.bind(store.database);
    const now = Date.now();
    store.database.transaction = async (work) => {
      const result = await transaction(work);
      mock.method(Date, "now", () => now + 3_600_000);
      await store.claim("r");
      return result;
    };
    await assert.rejects(store.append(lease, batch()), LeaseLost).finally(() => mock.restoreAll());
  });

  it("finds a decided run again that was let go before it had heard the decision", async () => {
    const store = await open();
    const asked = [{ id: "q", key: "k", question: { kind: "approval" } }];
    const waiting = batch({ asked, status: "waiting", served: { user: "ann", session: "s" } });
    await store.create({ id: "r", snapshot: SNAPSHOT, keep: 10 }, waiting);
    await store.requests.decide("q", VERDICT);
    await store.release(await store.claim("r"));
    assert.equal((await store.served.stranded()).length, 1);
  });

  it("adds figures once, though their transaction is made twice", async () => {
    const { database, traffic } = await open();
    const transaction = database.transaction.bind(database);
    database.transaction = (work) => transaction(work).then(() => transaction(work));
    const at = Date.now();
    for (const amount of [1, 2]) await traffic.add([{ workflow: "w", version: 1, at, measure: "m", amount }]);
    assert.equal((await traffic.byVersion(["w"], "1h", at))[0].amount, 3);
  });

  it("writes all of a batch or none", async () => {
    const store = await open();
    const asked = [{ id: "q", key: "k", question: { kind: "approval" } }];
    const lease = await store.create({ id: "r", snapshot: SNAPSHOT, keep: 10 }, batch({ asked }));
    await assert.rejects(store.append(lease, batch({ asked, status: "waiting" })));
    assert.deepEqual(
      [(await store.events("r", "exact")).length, (await store.list(1))[0].status],
      [1, "running"],
    );
  });

  it("makes a run's change once, and all of it or none", async () => {
    const store = await open();
    await store.create({ id: "r", snapshot: SNAPSHOT, keep: 10 }, batch());
    const data = store.dataFor("r");
    const set = (value) => async (queries) => {
      await new KeyValues(queries, "c").set("k", value);
      return value;
    };
    assert.deepEqual([await data.change("a", "c", set(1)), await data.change("a", "c", set(2))], [1, 1]);
    await assert.rejects(
      data.change("b", "c", (queries) => set(3)(queries).then(() => assert.fail("halfway"))),
      /halfway/,
    );
    assert.equal(await data.read((queries) => new KeyValues(queries, "c").get("k")), 1);
  });

  it("keeps values by collection and exact prefix, also after their run is dropped", async () => {
    const store = await open();
    await store.create({ id: "r", snapshot: SNAPSHOT, keep: 1 }, batch({ status: "completed" }));
    await store.dataFor("r").change("a", "c", async (queries) => {
      for (const key of ["a_😀2", "a_😀1", "A_😀3", "ab😀4"])
        await new KeyValues(queries, "c").set(key, [key]);
      await new KeyValues(queries, "other").set("a_😀5", 5);
      return null;
    });
    await store.create({ id: "next", snapshot: SNAPSHOT, keep: 1 }, batch());
    assert.equal(await store.status("r"), undefined);
    assert.deepEqual(
      await store.dataFor("next").read((queries) => new KeyValues(queries, "c").list("a_😀", 10)),
      [
        { key: "a_😀1", value: ["a_😀1"] },
        { key: "a_😀2", value: ["a_😀2"] },
      ],
    );
  });

  it("finds records by their present values, of the same type", async () => {
    const found = await (await open()).dataFor(undefined).change("a", "c", async (queries) => {
      const records = new Records(queries, "m");
      for (const body of [
        { n: 1, v: { a: 1, b: 2 } },
        { n: 2, v: "7" },
        { n: 3, v: 7 },
        { n: 4 },
        { n: 5, v: 7 },
      ])
        await records.insert(body);
      await new Records(queries, "other").insert({ n: 6, v: 7 });
      const [third, fifth] = await records.find({ v: 7 }, 10);
      await records.replace({ ...third, body: { n: 3, v: null } });
      await records.delete(fifth);
      const numbers = async (v, order) => (await records.find({ v }, 10, order)).map(({ body }) => body.n);
      return [
        await numbers({ b: 2, a: 1 }),
        await numbers("7"),
        await numbers(7),
        await numbers(null, "newest"),
      ];
    });
    assert.deepEqual(found, [[1], [2], [], [4, 3]]);
  });

  it("counts only the first decision, and passes it and a cancel to the holder", async () => {
    const store = await open();
    const lease = await store.create(
      { id: "r", snapshot: SNAPSHOT, keep: 10 },
      batch({ asked: [{ id: "q", key: "k", question: { kind: "approval" } }] }),
    );
    const decided = await Promise.all([
      store.requests.decide("q", VERDICT),
      store.requests.decide("q", VERDICT),
    ]);
    assert.equal(decided.filter(Boolean).length, 1);
    await store.requests.cancel("r");
    const { cancel, decisions } = await store.renew(lease);
    assert.deepEqual([cancel, decisions.map((row) => ({ ...row }))], [true, [{ id: "q", ...VERDICT }]]);
  });

  it("gives a run to just one of many who claim it at once", async () => {
    const store = await open();
    await store.create({ id: "r", snapshot: SNAPSHOT, keep: 10 }, batch({ status: "waiting" }));
    const claims = await Promise.all(Array.from({ length: 8 }, () => store.claim("r")));
    assert.equal(claims.filter((claim) => claim === "held").length, 7);
  });

  it("stores a batch once when it is sent again, and refuses one that would leave a gap", async () => {
    const store = await open();
    const lease = await store.create({ id: "r", snapshot: SNAPSHOT, keep: 10 }, batch({ events: "[1]" }));
    await store.append(lease, batch({ events: "[2]" }));
    const next = await store.append(lease, batch({ events: "[2]" }));
    await assert.rejects(store.append({ ...next, batches: next.batches + 1 }, batch()), LeaseLost);
    await store.append(next, batch({ events: "[3]" }));
    assert.deepEqual(await store.events("r", "exact"), [1, 2, 3]);
  });

  it("undoes a change that fails, and not those made beside it", async () => {
    const data = (await open()).dataFor(undefined);
    const set = (key) =>
      data.change("a", "c", async (queries) => {
        await new KeyValues(queries, "c").set(key, 1);
        return key === "b" ? assert.fail() : key;
      });
    const outcomes = await Promise.allSettled(["a", "b", "c"].map(set));
    const stored = await data.read((queries) => new KeyValues(queries, "c").list("", 9));
    assert.deepEqual(
      [outcomes.map(({ value }) => value), stored.map(({ key }) => key)],
      [
        ["a", undefined, "c"],
        ["a", "c"],
      ],
    );
  });

  it("loses none of many changes to one value", async () => {
    const data = (await open()).dataFor(undefined);
    const add = async (queries) => {
      const values = new KeyValues(queries, "c");
      await values.set("n", ((await values.get("n")) ?? 0) + 1);
      return null;
    };
    await Promise.all(Array.from({ length: 30 }, () => data.change("a", "c", add)));
    assert.equal(await data.read((queries) => new KeyValues(queries, "c").get("n")), 30);
  });

  it("drops the service's runs by the time that they ended, and never by number", async () => {
    const store = await open();
    const served = { user: "u", session: "s", version: 1 };
    for (const [id, status] of Object.entries({ a: "completed", b: "waiting", c: "failed" }))
      await store.create({ id, snapshot: SNAPSHOT, keep: 1 }, batch({ served, status }));
    for (const id of ["x", "y"])
      await store.create({ id, snapshot: SNAPSHOT, keep: 1 }, batch({ status: "completed" }));
    const ids = async () => (await store.list(10)).map(({ run_id }) => run_id).join("");
    await dropOldServedRuns(store.database, Date.now() - 60_000);
    assert.equal(await ids(), "ycba");
    await dropOldServedRuns(store.database, Date.now() + 60_000);
    assert.equal(await ids(), "yb");
  });

  it("finds the served runs that could go on and have no process", async () => {
    const store = await open();
    const create = (id, more) =>
      store.create(
        { id, snapshot: SNAPSHOT, keep: 9 },
        batch({ served: { user: "u", session: "s" }, ...more }),
      );
    const asking = (id, expires_at) =>
      create(id, {
        status: "waiting",
        asked: [{ id, key: "k", question: { kind: "approval", expires_at } }],
      });
    await create("held");
    await create("queued", { isHandedOver: true });
    await create("over", { status: "completed" });
    await asking("patient", Date.now() + 60_000);
    await asking("late", Date.now() - 1);
    for (const id of ["decided", "cancelled"]) await asking(id);
    await store.requests.decide("decided", VERDICT);
    await store.requests.cancel("cancelled");
    assert.deepEqual(
      (await store.served.stranded()).map(({ id }) => id),
      ["queued", "late", "decided", "cancelled"],
    );
    const atWork = await Promise.all(
      ["held", "over", "patient", "late"].map((id) => store.served.isAtWork(id)),
    );
    assert.deepEqual(atWork, [true, false, false, true]);
  });

  it("erases one session's conversations, and not those of a session whose name starts the same", async () => {
    const store = await open();
    const session = (name) => ({ workflow: "w", user: "u", session: name });
    const conversations = [
      ["a", ""],
      ["a", "é"],
      ["a,", ""],
      ["A", ""],
    ].map(([name, key]) => conversationOf(session(name), key));
    const turns = conversations.map((conversation) => ({ conversation, turn: { input: "i", output: "o" } }));
    await store.create({ id: "r", snapshot: SNAPSHOT, keep: 1 }, batch({ turns }));
    await store.served.forget(sessionPrefix(session("a")));
    const left = await Promise.all(conversations.map(async (one) => (await store.turns(one, 5)).length));
    assert.deepEqual(left, [0, 0, 1, 1]);
  });
}
