import assert from "node:assert/strict";
import { compare, figuresOf, formatChanges } from "../../protocol/evaluation.ts";
import { evaluate } from "../../runner/evaluation/evaluate.ts";
import { openFile } from "../../runner/host.ts";
import { evaluationsIn } from "../../runner/store/evaluations.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { suiteIn, tests } from "../support/suites.ts";

const KEY = "key-that-must-stay-hidden";
const ASK = workflow(`- { id: ask, kind: Agent, agent: { prompt: "{{ input }}" } }`);
const cases = [
  { id: "cat", input: "cat", tags: ["pets"], expected: { contains: "cat", must_call: "ask" } },
  { id: "cow", input: "cow", tags: ["farm"], expected: { contains: "cow" } },
];
const modelOn = ({ url }, name, model = name) =>
  document(
    "AgentModel",
    name,
    `provider: openai\nmodel: ${model}\napi_base: ${url}\napi_key: \${KEY}\nprice: { input: 1000, output: 2000 }`,
  );

describe("evaluations on the command line", () => {
  it("runs the cases on two models, compares them, and keeps a review apart from the gate", async () => {
    const server = await kept(startModelServer(({ model }) => `${model} ${KEY}`));
    const models = modelOn(server, "default") + modelOn(server, "cat") + modelOn(server, "cow");
    const { cli } = project(ASK + models + tests({ cases }), { KEY });
    const made = await cli("evaluate", "--model", "cat", "--model", "cow", "--json");
    const [cat, cow] = made.json;
    assert.equal(made.code, 1);
    assert.deepEqual(
      [cat.model, cat.pass_rate, cat.gate_passed, cat.tokens, cat.cost, cat.tool_accuracy, cat.reasons],
      ["cat", 0.5, false, 30, 0.04, 1, [{ reason: "contains", cases: 1 }]],
    );
    assert.notEqual(cat.hash, cow.hash);

    const compared = await cli("compare", cat.id, cow.id);
    assert.equal(compared.code, 1);
    assert.match(
      compared.stdout,
      /pets +100% \(1 of 1\) +0% \(0 of 1\)[^]*Regressed \(1\): cat\nFixed \(1\): cow/,
    );

    await cli("review", cow.id, "--verdict", "approved", "--note", "Good enough");
    const [newest] = (await cli("evaluations", "--json")).json;
    assert.deepEqual([newest.id, newest.review.note, newest.gate_passed], [cow.id, "Good enough", false]);
    const traced = await cli("evaluations", cow.id, "cat");
    assert.match(traced.stdout, /✓ ask.*cow \[masked\]/s);
    assert.ok(!(made.stdout + traced.stdout).includes(KEY));
  });

  it("reports k of N for the cases of a tag, and refuses a tag that none has", async () => {
    let asked = 0;
    const server = await kept(startModelServer(() => (++asked === 2 ? "dog" : "cat")));
    const { cli } = project(ASK + modelOn(server, "default") + tests({ cases }), { KEY });
    const { code, stdout, stderr } = await cli("test", "--tag", "pets", "--repeat", "3");
    assert.deepEqual([code, asked], [1, 3]);
    assert.match(stderr, /✗ suite › cat +2 of 3/);
    assert.match(stdout, /actual: +dog/);
    const refused = await cli("test", "--tag", "pest");
    assert.deepEqual([refused.code, /No case has the tag "pest"/.test(refused.stderr)], [2, true]);
  });

  it("takes P95 by nearest rank over every repeat, and changes as after less before", () => {
    const usage = { cost: 1, total_tokens: 1 };
    const evaluated = (durations_ms, status) => {
      const results = [{ id: "a", status, failures: [], repeats: { durations_ms, usage } }];
      return { ...figuresOf(results), cases: results };
    };
    const before = evaluated(
      Array.from({ length: 40 }, (_, index) => 40 - index),
      "failed",
    );
    assert.equal(before.p95_ms, 38);
    assert.deepEqual(formatChanges(compare(before, evaluated([8], "passed"))), {
      pass_rate: "+100 points",
      p95_ms: "−30 ms",
      cost: "no change",
    });
  });

  it("keeps the newest 20 and one that a version cites, and none that was cancelled", async () => {
    const folder = project(ASK + document("AgentModel", "default", "provider: mock") + tests({ cases }));
    const suite = await suiteIn(folder);
    const opened = await openFile(suite.document.file.path, folder.root, folder.host);
    const cited = await evaluate(suite, opened.project, {});
    await folder.cli("publish", "main.agent.yaml");
    const ids = [];
    for (let count = 0; count < 21; count++) ids.unshift((await evaluate(suite, opened.project, {})).id);
    const stop = new AbortController();
    await evaluate(suite, opened.project, {
      signal: stop.signal,
      concurrency: 1,
      onFinish: () => stop.abort(),
    });
    assert.deepEqual(
      (await evaluationsIn(folder.root)).map(({ id }) => id),
      [...ids.slice(0, 20), cited.id],
    );
  });
});
