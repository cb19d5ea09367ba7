import assert from "node:assert/strict";
import { LeaseLost } from "../../runner/store/lease.ts";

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
