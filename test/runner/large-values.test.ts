import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { compileWorkflow } from "../../language/graph/workflow.ts";
import { jsonStart } from "../../protocol/json-start.ts";
import { Journal } from "../../runner/engine/journal.ts";
import { RunLimits } from "../../runner/engine/limits.ts";
import { Masker } from "../../runner/secrets/mask.ts";
import { storePath } from "../../runner/store/sqlite.ts";
import { Repeats, withRepeats } from "../../runner/values/repeats.ts";
import { document } from "../support/project.ts";
import { stepRunner } from "../support/steps.ts";

const ROWS = Array.from({ length: 1000 }, (_, n) => ({ n, note: "word ".repeat(20) }));
const template = (text, more) => ({ kind: "Template", template: text, ...more });
const ASK = {
  kind: "HumanInTheLoop",
  human: { message: "Go on?" },
  routes: { approved: "last", rejected: "END" },
};

function looping(rounds, text) {
  const loop = { until: "false", max_iterations: rounds, steps: [template(text, { id: "round" })] };
  return { kind: "Loop", loop, routes: { default: "END", exhausted: "END" } };
}

function stored({ root }, column = "events") {
  const store = new DatabaseSync(storePath(root));
  const rows = store.prepare(`SELECT ${column} AS batch FROM journal`).all();
  store.close();
  return rows.map(({ batch }) => batch).join("");
}

describe("a large value", () => {
  for (const [form, value] of [
    ["a structure", ROWS],
    ["text", JSON.stringify(ROWS)],
  ]) {
    it(`is stored once as ${form}, and is whole in a resumed run, a trace and a fork`, async () => {
      const folder = stepRunner();
      const wrapping = (_, at) => template({ rows: "{{ previous.rows }}", at });
      const steps = [
        ...Array.from({ length: 20 }, wrapping),
        ASK,
        template("{{ previous.rows }}", { id: "last" }),
      ];
      const { run_id, approvals } = await folder.run(steps, { rows: value });
      const runs = await folder.runs();
      assert.deepEqual((await runs.decide(approvals[0].id, "approved")).output, value);
      // The input, and the run's output.
      assert.equal(stored(folder).match(/n\\*":999,/g).length, 2);
      const { json: trace } = await folder.cli("trace", run_id, "--json");
      const finished = trace.find(({ type, key }) => type === "step.finished" && key === "s19");
      assert.deepEqual([finished.result, finished.repeats], [{ rows: value, at: 19 }, undefined]);
      assert.deepEqual((await runs.fork(run_id, { from: ["last"] })).output, value);
    });
  }

  it("hides a credential wherever it is repeated, in a key too", async () => {
    const secret = "planted-credential";
    const shop = document(
      "Connection",
      "shop",
      'type: http\nurl: http://127.0.0.1\nheaders: { X-Api-Key: "${KEY}" }',
    );
    const folder = stepRunner(shop, {}, { KEY: secret });
    const unused = { kind: "APICall", http: { connection: "shop", url: "/" } };
    const { run_id } = await folder.run(
      [template("{{ input.a }}"), template("{{ input.b }}"), ASK, { ...unused, id: "last" }],
      {
        a: { [secret]: ROWS, text: secret.repeat(1000) },
        b: { [secret]: ROWS, again: ROWS },
      },
    );
    const trace = await (await folder.runs()).trace(run_id);
    const seen = [stored(folder, "COALESCE(masked_events, events)"), JSON.stringify([trace, folder.events])];
    assert.deepEqual(
      seen.map((text) => text.includes(secret)),
      [false, false],
    );
    assert.deepEqual(trace.findLast(({ result }) => result).result, { "[masked]": ROWS, again: ROWS });
  });

  it("comes back from the journal however events share its parts", async () => {
    const long = fc.constantFrom("a", "b").map((letter) => letter.repeat(10_000));
    const picks = fc.array(fc.tuple(fc.constantFrom("x", "0", "__proto__"), fc.nat()), { maxLength: 3 });
    const making = fc.array(fc.oneof(long, fc.tuple(fc.boolean(), picks)), { maxLength: 8 });
    const property = fc.property(making, (recipes) => {
      const values = [1];
      for (const recipe of recipes) {
        if (typeof recipe === "string") values.push(recipe);
        else {
          const entries = recipe[1].map(([key, pick]) => [key, values[pick % values.length]]);
          values.push(recipe[0] ? entries.map(([, part]) => part) : Object.fromEntries(entries));
        }
      }
      const events = values.map((result) => ({ result, passes: values.at(-1) }));
      const repeats = new Repeats(new Masker());
      const json = JSON.stringify(events.map((event) => repeats.leftOutOf(event)));
      assert.equal(JSON.stringify(withRepeats(JSON.parse(json))), JSON.stringify(events));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it("is previewed by the true start of its JSON", async () => {
    const property = fc.property(fc.jsonValue({ stringUnit: "grapheme" }), fc.nat(40), (value, length) => {
      const [start, whole] = [jsonStart(value, length), JSON.stringify(value)];
      assert.deepEqual(
        [start.slice(0, length), start.length > length],
        [whole.slice(0, length), whole.length > length],
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
    assert.ok(jsonStart({ rows: ROWS }, 100).length < 400);
  });
});

describe("the limits on values", () => {
  it("fail a result that doubles past 100 million characters", async () => {
    const folder = stepRunner();
    const doubling = looping(40, ["{{ previous }}", "{{ previous }}"]);
    assert.match(
      await folder.failure(doubling, "x".repeat(1_000_000)),
      /^node_error: In round 7.*100 million characters/,
    );
  });

  it("stop a run whose journal passes 500 million characters, where a repeat counts once", () => {
    const journal = new Journal({ past: [], masker: new Masker() });
    const limits = new RunLimits(compileWorkflow({ steps: [] }), journal);
    // These share their memory, and each is shorter than the one before.
    const text = "x".repeat(99_000_000);
    const finish = (result) => journal.record({ type: "call.finished", key: "a", response: result });
    for (const start of [0, 0, 1, 2, 3, 4, 0]) finish(text.slice(start));
    assert.equal(limits.journalError, undefined);
    finish(text.slice(-6_000_000));
    assert.match(limits.journalError.message, /500 million characters/);
  });

  it("count a structure that a template prints, as they do text", async () => {
    const printing = template("{% for i in (1..5000) %}{{ input }}{% endfor %}");
    assert.match(
      await stepRunner().failure(printing, ["x".repeat(1_000_000)]),
      /^node_error: A template failed: it passed the limit of 100 million/,
    );
  });

  it("let a result nest 100 deep, and no deeper", async () => {
    const folder = stepRunner();
    assert.deepEqual((await folder.output(looping(100, ["{{ previous }}"]), 1)).flat(99), [1]);
    assert.match(
      await folder.failure(looping(101, ["{{ previous }}"]), 1),
      /^node_error: In round 101.*100 deep/,
    );
  });
});
