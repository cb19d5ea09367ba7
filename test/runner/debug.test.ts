import assert from "node:assert/strict";
import { join } from "node:path";
import { edit, evaluate, namesOf } from "../../runner/debug/inspect.ts";
import { DebugSession } from "../../runner/debug/session.ts";
import { Runs } from "../../runner/runs.ts";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { kept, modelAt, project, workflow } from "../support/project.ts";

const say = (id, text, more = "") => `- { id: ${id}, kind: Template, template: "${text}", ${more} }\n`;
const human = (next) =>
  `- { id: ask, kind: HumanInTheLoop, human: { message: Ok? }, routes: { approved: ${next}, rejected: END } }\n`;

function debug(folder, breakpoints, input = "x") {
  const stops = [];
  const released = [];
  const pauses = [];
  const session = new DebugSession({
    stopped: (stop) => stops.push(stop),
    released: (id) => released.push(id),
    paused: ({ keys }) => pauses.push(keys.join()),
    changed: () => undefined,
  });
  const faults = session.setBreakpoints(
    join(folder.root, "main.agent.yaml"),
    breakpoints.map((one, id) => ({
      id,
      workflow: "main",
      ...(typeof one === "string" ? { step: one } : one),
    })),
  );
  const result = folder.run(input, { debug: session });
  async function next() {
    const stop = await eventually(() => stops.shift() ?? assert.fail("Nothing has stopped."));
    const visit = session.threads.top(stop.thread);
    return { ...stop, visit, key: visit.task.key, move: (move) => session.move(stop.thread, move) };
  }
  /** The keys of the stops at which each move is made. */
  async function walk(...moves) {
    const keys = [];
    for (const move of moves) {
      const stop = await next();
      keys.push(stop.key);
      stop.move(move);
    }
    return keys;
  }
  return { session, faults, released, pauses, result, next, walk };
}

describe("the debugger", () => {
  const NESTED =
    workflow(
      "- { id: sub, kind: Subflow, subflow: { workflow: inner } }\n" +
        "- { id: each, kind: Map, map: { over: [1, 2], concurrency: 1, steps: [{ id: one, kind: Template, template: a }] } }\n" +
        say("end", "done"),
    ) + workflow(say("a", "a") + say("b", "b"), "", "inner");

  for (const [moves, keys] of [
    ["over over over", "sub each end"],
    ["in over over in over over in", "sub sub/a sub/b each each/0/one each/1/one end"],
    ["in out in out continue", "sub sub/a each each/0/one end"],
  ]) {
    it(`steps ${moves}`, async () => {
      const { walk, result } = debug(project(NESTED), ["sub"]);
      assert.equal((await walk(...moves.split(" "))).join(" "), keys);
      assert.equal((await result).output, "done");
    });
  }

  it("stops where a condition holds or fails, and refuses a malformed one", async () => {
    const { next, faults, result } = debug(project(NESTED), [
      { step: "one", condition: "item > 1" },
      { step: "end", condition: "missing > 1" },
      { step: "sub", condition: "item >" },
    ]);
    assert.deepEqual(faults.map(Boolean), [false, false, true]);
    const first = await next();
    assert.equal(first.key, "each/1/one");
    first.move("continue");
    const second = await next();
    assert.match(second.warning, /"missing" is not set/);
    second.move("continue");
    await result;
  });

  it("pauses before the step after the call that is under way, and says when the run stands", async () => {
    const called = Promise.withResolvers();
    const server = await kept(startModelServer((_body, stream) => called.resolve(stream)));
    const text = workflow(`- { id: ask, agent: { prompt: Hi } }\n${say("b", "b")}${say("c", "c")}`);
    const { session, next, pauses, result } = debug(project(text + modelAt(server)), []);
    const stream = await called.promise;
    session.pause();
    stream.write("Hello");
    stream.end();
    const { key, reason, move } = await next();
    assert.deepEqual([key, reason, pauses], ["b", "pause", ["b"]]);
    move("continue");
    assert.deepEqual([(await result).output, pauses], ["c", ["b", ""]]);
  });

  it("keeps a draft's breakpoints out of a pinned version, whose steps show at their caller", async () => {
    const inner = workflow(say("a", "a") + say("b", "b"), "", "inner");
    const folder = project(inner);
    assert.equal((await folder.cli("publish", "main.agent.yaml", "--json")).json.version, 1);
    const call = (id, name) => `- { id: ${id}, kind: Subflow, subflow: { workflow: ${name} } }\n`;
    folder.write("main.agent.yaml", workflow(call("pinned", "inner@1") + call("draft", "inner")) + inner);
    const { session, next, walk, result } = debug(folder, ["pinned", { workflow: "inner", step: "b" }]);
    await walk("in");
    const { move } = await next();
    const [step, caller] = session.threads.list()[0].frames;
    assert.deepEqual([step.key, step.line], ["pinned/a", caller.line]);
    assert.match(step.label, /published/);
    move("continue");
    assert.deepEqual(await walk("continue"), ["draft/b"]);
    await result;
  });

  it("gives each branch a thread, which moves by itself", async () => {
    const steps =
      say("a", "a", "routes: { default: [b, c] }") +
      say("b", "b", "routes: { default: d }") +
      say("c", "c", "routes: { default: d }") +
      say("d", "d");
    const { session, next, walk, result } = debug(project(workflow(steps)), ["a"]);
    await walk("over");
    const [b, c] = [await next(), await next()];
    assert.deepEqual(
      session.threads.list().map(({ id, name }) => [id, name]),
      [
        [1, "b"],
        [2, "c"],
      ],
    );
    c.move("over");
    b.move("continue");
    const d = await next();
    assert.deepEqual([d.key, d.thread], ["d", 2]);
    d.move("continue");
    await result;
  });

  it("lets go of a branch when another fails the run, and cancels the run when it is closed", async () => {
    const steps = say("a", "{{ input.no }}", "routes: { default: END }") + say("b", "b");
    const failing = debug(project(workflow(steps, "start: [a, b]")), ["a", "b"]);
    await failing.walk("continue");
    assert.deepEqual([(await failing.result).status, failing.released], ["failed", [2]]);
    const closed = debug(project(NESTED), ["one"]);
    await closed.next();
    closed.session.close();
    assert.equal((await closed.result).status, "cancelled");
  });

  it("stops at a tool's call, whose arguments can be changed, and shows no credential", async () => {
    const server = await kept(
      startModelServer(({ messages }) =>
        messages.length > 2
          ? messages.at(-1).content
          : { calls: [{ name: "inner", args: { input: "old" } }] },
      ),
    );
    const text =
      workflow(
        "- { id: bot, kind: AutonomousAgent, agent: { steering: Go, tools: [{ workflow: inner }] } }",
      ) +
      workflow(say("a", "got {{ input }}"), "", "inner") +
      modelAt(server, "api_key: ${KEY}");
    const { next, result } = debug(
      project(text, { KEY: "hush-hush" }),
      [{ step: "bot", tool: "workflow:inner" }],
      "my hush-hush",
    );
    const { visit, move } = await next();
    assert.deepEqual(
      [namesOf(visit).input, evaluate(visit, "input | upcase")],
      ["my [masked]", "MY [MASKED]"],
    );
    assert.throws(() => edit(visit, ["args", "input"], "input"), /hidden value/);
    assert.throws(() => edit(visit.parent, ["input"], "1"), /"bot" has begun/);
    edit(visit, ["args", "input"], '"new"');
    move("continue");
    assert.equal((await result).output, "got new");
  });

  it("keeps edits for later steps, for a resume in another process and for a fork", async () => {
    const folder = project(
      workflow(
        say("a", "a") +
          human("end") +
          say("end", "{{ previous }} {{ steps.a }} {{ n }} {{ input.n }} {{ input.m }}"),
      ),
    );
    const first = await Runs.open(folder.root, folder.host, (_, event) => folder.events.push(event));
    const run = async (input, options) => first.start(await folder.snapshot(), { input, ...options });
    const { next } = debug({ ...folder, run }, ["ask"], { n: 1, m: 5 });
    const { visit, move } = await next();
    edit(visit, ["previous"], '"P"');
    edit(visit, ["steps", "a"], "steps.a | upcase");
    assert.equal(edit(visit, ["n"], "n | plus: 1"), 2);
    move("continue");
    const { id } = await eventually(
      () => folder.events.find(({ type }) => type === "approval.requested") ?? assert.fail(),
    );
    await first.close();
    const runs = await kept(Runs.open(folder.root, folder.host));
    const { output, run_id } = await runs.decide(id, "approved");
    assert.deepEqual(
      [output, (await runs.fork(run_id, { from: ["end"] })).output],
      ["P A 2 2 5", "P A 2 2 5"],
    );
  });

  it("stays with a run that waits for a person, and counts neither that time nor a stop's", async () => {
    const folder = project(
      workflow(say("a", "a") + human("end") + say("end", "done"), "limits: { timeout_seconds: 2 }"),
    );
    const outlast = async () => {
      const since = Date.now();
      await eventually(() => assert.ok(Date.now() - since > 2100));
    };
    const { next, walk, result } = debug(folder, ["a", "end"]);
    const stop = await next();
    await outlast();
    stop.move("continue");
    await outlast();
    const decided = (await folder.runs()).decide(
      folder.events.find(({ type }) => type === "approval.requested").id,
      "approved",
    );
    assert.deepEqual(await walk("continue"), ["end"]);
    assert.deepEqual([(await result).output, (await decided).output], ["done", "done"]);
  });
});
