import assert from "node:assert/strict";
import * as fc from "fast-check";
import { startModelServer } from "../support/model-server.ts";
import { kept, modelAt, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const ask = (id, prompt, more = "") => `- { id: ${id}, agent: { prompt: "${prompt}" }, ${more} }\n`;
const post = (id, more = "") =>
  `- { id: ${id}, kind: APICall, http: { url: "SHOP/${id}", method: POST }, ${more} }\n`;
const echo = ({ messages }) => messages.at(-1).content;

/** `calls` gives what the model and the shop have been sent since it was last asked. */
async function setUp(steps, { rest = "", more = "", reply = echo } = {}) {
  const sent = [];
  const model = await kept(
    startModelServer((request) => {
      sent.push(echo(request));
      return reply(request);
    }),
  );
  const shop = await kept(
    startServer(({ url }) => {
      sent.push(`POST ${url}`);
      return url === "/hangs" ? undefined : { body: "ok" };
    }),
  );
  let text = (workflow(steps, rest) + more + modelAt(model)).replaceAll("SHOP", shop.url);
  const folder = project(text);
  const calls = () => sent.splice(0).sort();
  return {
    ...folder,
    shop,
    calls,
    async first(input = "x", options = {}) {
      const result = await folder.run(input, { allowSideEffects: true, ...options });
      calls();
      return result;
    },
    change(from, to) {
      assert.ok(text.includes(from));
      text = text.replace(from, to);
      folder.write("main.agent.yaml", text);
    },
    fork: async ({ run_id }, from, options = {}) =>
      (await folder.runs()).fork(run_id, { from: [from].flat(), ...options }),
  };
}

describe("a fork", () => {
  const CHAIN = ask("a", "A {{ input }}") + post("pay") + ask("b", "B {{ steps.a }}");

  it("hides a credential that has been replaced since, as does a resumed run", async () => {
    const shop = await kept(startServer(() => ({ body: "seen first-credential here" })));
    const folder = project(
      `${workflow(`- { id: get, kind: APICall, http: { connection: shop, url: /me } }
- { id: ok, kind: HumanInTheLoop, human: { message: Go? }, routes: { approved: show, rejected: END } }
- { id: show, kind: Template, template: "{{ steps.get }}" }
`)}
---
kind: Connection
metadata: { name: shop }
spec: { type: http, url: "${shop.url}", headers: { Authorization: "Bearer \${SHOP}" } }
`,
    );
    folder.write(".env", "SHOP=first-credential");
    const first = await folder.run("x");
    folder.write(".env", "SHOP=second-credential");
    const runs = await folder.runs();
    const resumed = await runs.decide(first.approvals[0].id, "approved");
    const forked = await runs.fork(first.run_id, { from: ["show"] });
    for (const { run_id, output } of [resumed, forked]) {
      assert.equal(output, "seen [masked] here");
      assert.doesNotMatch(JSON.stringify(await runs.trace(run_id)), /first-credential/);
    }
  });

  it("runs a changed step on what came before, and pays for nothing else", async () => {
    const folder = await setUp(CHAIN);
    const first = await folder.first();
    folder.change("B {{", "New {{");
    folder.change("id: a,", "id: a, title: Only a title,");
    const { code, json } = await folder.cli("fork", first.run_id, "--from", "b", "--json");
    assert.deepEqual([code, json.output, folder.calls()], [0, "New A x", ["New A x"]]);
    assert.deepEqual([Object.keys(json), json.steps], [Object.keys(first), first.steps]);
    assert.equal(json.usage.total_tokens, first.usage.total_tokens / 2);
    assert.match(
      (await folder.cli("trace", json.run_id)).stdout,
      /Fork of run \w+ from b.*a \(Agent\).*reused/s,
    );
    assert.equal((await folder.fork(json, "b")).output, "New A x");
  });

  it("repeats a write only from a step before it, and only when that is allowed again", async () => {
    const folder = await setUp(CHAIN);
    const first = await folder.first();
    folder.change("A {{", "New {{");
    await assert.rejects(
      folder.fork(first, "b", { allowSideEffects: true }),
      /"a" has changed.*"pay".*fork from "pay"/,
    );
    assert.equal((await folder.fork(first, "a")).error.code, "side_effects_not_approved");
    assert.deepEqual(folder.calls(), ["New x"]);
    await folder.fork(first, "a", { allowSideEffects: true });
    assert.deepEqual(folder.calls(), ["B New x", "New x", "POST /pay"]);
  });

  it("does not change the project's own data again unasked", async () => {
    const folder = await setUp(
      ask("a", "A {{ input }}") +
        "- { id: keep, kind: KV, kv: { operation: set, key: k, value: v } }\n" +
        ask("b", "B"),
    );
    const first = await folder.first();
    folder.change("A {{", "New {{");
    await assert.rejects(folder.fork(first, "b"), /repeat the write that "keep" has made/);
  });

  for (const [what, from, to, calls] of [
    ["prompt", "A {{", "New {{", ["B New x", "New x"]],
    ["model", "model: fake", "model: other", ["A x", "B A x"]],
    [
      "way in",
      "  - { id: a,",
      "  - { id: z, kind: Template, template: z }\n    - { id: a,",
      ["A x", "B A x"],
    ],
  ]) {
    it(`runs an earlier step again whose ${what} has changed`, async () => {
      const folder = await setUp(ask("a", "A {{ input }}") + ask("b", "B {{ previous }}"));
      const first = await folder.first();
      folder.change(from, to);
      await folder.fork(first, "b");
      assert.deepEqual(folder.calls(), calls);
    });
  }

  it("keeps a parallel branch, even one that ran later, and joins it again", async () => {
    const folder = await setUp(
      ask("a", "A {{ input }}", "routes: { default: end }") +
        ask("b", "B {{ input }}") +
        post("pay", "routes: { default: end }") +
        ask("end", "{{ steps.a }}+{{ steps.b }}"),
      { rest: "start: [a, b]" },
    );
    const first = await folder.first();
    folder.change("A {{", "New {{");
    assert.equal((await folder.fork(first, "a")).output, "New x+B x");
    assert.deepEqual(folder.calls(), ["New x", "New x+B x"]);
  });

  it("starts at one round of a loop by its key, and at the first by its id", async () => {
    const folder = await setUp(
      ask("draft", "{{ previous }}.", "max_visits: 3, routes: { default: draft, exhausted: END }"),
    );
    const first = await folder.first();
    folder.change('}}."', '}}!"');
    assert.equal((await folder.fork(first, "draft@2")).output, "x.!!");
    assert.equal((await folder.fork(first, "draft")).output, "x!!!");
  });

  it("starts inside Map items, Loop rounds and subflows", async () => {
    const folder = await setUp(
      "- { id: each, kind: Map, map: { workflow: inner } }\n" +
        `- { id: again, kind: Loop, loop: { max_iterations: 3, until: "false", steps: [${ask("more", "{{ previous | size }}").slice(2, -1)}] }, routes: { default: END, exhausted: END } }`,
      { more: workflow(ask("a", "A {{ input }}") + ask("b", "B {{ input }}"), "", "inner") },
    );
    const first = await folder.first([1, 2]);
    await folder.fork(first, "again/2/more");
    assert.deepEqual(folder.calls(), ["1", "1"]);
    await folder.fork(first, "each/1/b");
    assert.deepEqual(folder.calls(), ["1", "1", "2", "B 2"]);
    folder.change("B {{", "New {{");
    await folder.fork(first, "again");
    assert.deepEqual(folder.calls(), ["1", "1", "2", "New 1", "New 2"]);
  });

  it("reuses an earlier decision, and asks a later or an open question anew", async () => {
    const human = (id, next) =>
      `- { id: ${id}, kind: HumanInTheLoop, human: { message: Ok? }, routes: { approved: ${next}, rejected: END } }\n`;
    const folder = await setUp(human("may", "a") + ask("a", "A {{ input }}") + human("fine", "END"));
    const runs = await folder.runs();
    const first = await runs.decide((await folder.first()).approvals[0].id, "approved");
    const { approvals } = await folder.fork(first, "a");
    assert.deepEqual(
      approvals.map(({ step }) => step),
      ["fine"],
    );
    assert.equal((await runs.decide(approvals[0].id, "approved")).status, "completed");
    assert.equal((await runs.advance(first.run_id)).status, "waiting");
  });

  it("starts at a tool call, with the agent's earlier turns and decisions", async () => {
    const folder = await setUp(
      "- { id: bot, kind: AutonomousAgent, agent: { steering: Go, tools: [{ ref: pay, approval: true }, { ref: look, approval: true }] } }\n" +
        post("pay", "description: Pays") +
        "- { id: look, kind: Template, template: old, description: Looks }",
      {
        reply: ({ messages }) => {
          const name = ["pay", "look"][messages.filter(({ role }) => role === "tool").length];
          return name ? { calls: [{ name }] } : echo({ messages });
        },
      },
    );
    const runs = await folder.runs();
    const approve = ({ approvals }) => runs.decide(approvals[0].id, "approved");
    const first = await approve(await approve(await folder.first()));
    folder.calls();
    folder.change("template: old", "template: new");
    const fork = await folder.fork(first, "look");
    assert.match(fork.approvals[0].message, /Call look/);
    assert.deepEqual([(await approve(fork)).output, folder.calls()], ["new", ["new"]]);
  });

  it("has the memory that the run had, and adds nothing to the conversation", async () => {
    const folder = await setUp(
      "- { id: a, kind: Response, response: \"{{ history | map: 'content' | size }}\" }",
    );
    await folder.first("one", { session: "s" });
    const second = await folder.first("two", { session: "s" });
    await folder.first("three", { session: "s" });
    assert.equal((await folder.fork(second, "a")).output, 2);
    assert.equal((await folder.first("four", { session: "s" })).output, 6);
  });

  it("can start in on_error, and otherwise tries again the step that ended the run", async () => {
    const folder = await setUp(
      "- { id: a, kind: Template, template: a, routes: { default: END } }\n" +
        ask("b", "B {{ input }}", "routes: { default: END }") +
        '- { id: sorry, kind: Response, response: "Sorry for {{ error.step }}" }',
      {
        rest: "start: [a, b]\non_error: sorry",
        reply: (request) => (isDown ? { status: 400 } : echo(request)),
      },
    );
    let isDown = true;
    const first = await folder.first();
    isDown = false;
    assert.deepEqual([(await folder.fork(first, "sorry")).output, folder.calls()], ["Sorry for b", []]);
    assert.equal((await folder.fork(first, "a")).status, "completed");
  });

  it("refuses to guess about a write that was cut off", async () => {
    const folder = await setUp(
      "- { id: a, kind: Template, template: a, routes: { default: END } }\n" +
        post("hangs", "idempotent: true"),
      { rest: "start: [a, hangs]" },
    );
    const running = folder.first();
    await folder.shop.request();
    (await folder.runs()).cancelAll();
    await assert.rejects(folder.fork(await running, "a", { allowSideEffects: true }), /"hangs" was cut off/);
  });

  it("gives what a new run gives, and runs only what follows the step, in any graph of branches", async () => {
    const folder = project({});
    const runs = await folder.runs();
    // Each step after the first is led to by some of those before it.
    const graphs = fc.array(fc.array(fc.nat(), { minLength: 1, maxLength: 3 }), {
      minLength: 1,
      maxLength: 7,
    });
    await fc.assert(
      fc.asyncProperty(graphs, fc.nat(), async (choices, choice) => {
        const sources = [[], ...choices.map((some, index) => some.map((one) => one % (index + 1)))];
        const chosen = choice % sources.length;
        const write = (mark) => {
          const steps = sources.map((_, step) => {
            const targets = sources.flatMap((from, target) => (from.includes(step) ? `s${target}` : []));
            const to = targets.length > 0 ? `[${targets.join(", ")}]` : "END";
            return `- { id: s${step}, kind: Template, template: "${step === chosen ? mark : step}({{ previous }})", routes: { default: ${to} } }`;
          });
          folder.write("main.agent.yaml", workflow(steps.join("\n")));
        };
        write("old");
        const first = await folder.run("x");
        write("new");
        const fork = await runs.fork(first.run_id, { from: [`s${chosen}`] });
        assert.equal(fork.output, (await folder.run("x")).output);
        const follows = (step) => step === chosen || sources[step].some(follows);
        const ran = folder.events.filter(
          ({ runId, type, reused }) => runId === fork.run_id && type === "step.finished" && !reused,
        );
        assert.deepEqual(
          ran.map(({ step }) => step).sort(),
          sources.flatMap((_, step) => (follows(step) ? `s${step}` : [])),
        );
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  it("names the steps that the run reached", async () => {
    const folder = await setUp(ask("draft", "A {{ input }}"));
    await assert.rejects(
      folder.fork(await folder.first(), "drat"),
      /reached no step "drat". Did you mean "draft"/,
    );
  });
});
