import assert from "node:assert/strict";
import { LeaseLost } from "../../runner/store/lease.ts";
import { KeyValues } from "../../runner/store/key-values.ts";
import { Records } from "../../runner/store/records.ts";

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
    const lease = await store.create("r", SNAPSHOT, batch({ events: '["a"]' }), 10);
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
    const first = await store.create("r", SNAPSHOT, batch(), 10);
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

  it("writes all of a batch or none", async () => {
    const store = await open();
    const asked = [{ id: "q", key: "k", question: { kind: "approval" } }];
    const lease = await store.create("r", SNAPSHOT, batch({ asked }), 10);
    await assert.rejects(store.append(lease, batch({ asked, status: "waiting" })));
    assert.deepEqual(
      [(await store.events("r", "exact")).length, (await store.list(1))[0].status],
      [1, "running"],
    );
  });

  it("makes a run's change once, and all of it or none", async () => {
    const store = await open();
    await store.create("r", SNAPSHOT, batch(), 10);
    const data = store.dataFor("r");
    const set = (value) => async (queries) => {
      await new KeyValues(queries, "c").set("k", value);
      return value;
    };
    assert.deepEqual([await data.change("a", set(1)), await data.change("a", set(2))], [1, 1]);
    await assert.rejects(
      data.change("b", (queries) => set(3)(queries).then(() => assert.fail("halfway"))),
      /halfway/,
    );
    assert.equal(await data.read((queries) => new KeyValues(queries, "c").get("k")), 1);
  });

  it("keeps values by collection and exact prefix, also after their run is dropped", async () => {
    const store = await open();
    await store.create("r", SNAPSHOT, batch({ status: "completed" }), 1);
    await store.dataFor("r").change("a", async (queries) => {
      for (const key of ["a_😀2", "a_😀1", "A_😀3", "ab😀4"])
        await new KeyValues(queries, "c").set(key, [key]);
      await new KeyValues(queries, "other").set("a_😀5", 5);
      return null;
    });
    await store.create("next", SNAPSHOT, batch(), 1);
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
    const found = await (await open()).dataFor(undefined).change("a", async (queries) => {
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
      "r",
      SNAPSHOT,
      batch({ asked: [{ id: "q", key: "k", question: { kind: "approval" } }] }),
      10,
    );
    const decided = await Promise.all([store.decide("q", VERDICT), store.decide("q", VERDICT)]);
    assert.equal(decided.filter(Boolean).length, 1);
    await store.requestCancel("r");
    const { cancel, decisions } = await store.renew(lease);
    assert.deepEqual([cancel, decisions.map((row) => ({ ...row }))], [true, [{ id: "q", ...VERDICT }]]);
  });
}
