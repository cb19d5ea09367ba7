import assert from "node:assert/strict";
import { RateLimit } from "../../service/limits.ts";
import { finalAgents } from "../../service/final-agents.ts";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import {
  onEachStore,
  processOn,
  storeOf,
  eventsIn,
  jwt,
  release,
  serviceOn,
  serving,
  TOKEN,
} from "../support/service.ts";

const START = "POST /v1/workflows/main/runs";
const AGENT = "- { id: answer, agent: { prompt: '{{ input }}' } }";
const says = (text) => `- { id: reply, kind: Response, response: "${text}" }`;

/** A model that answers only when the test lets it. */
async function heldModel() {
  const { promise, resolve } = Promise.withResolvers();
  return { ...(await kept(startModelServer(() => promise))), answer: resolve };
}

const completed = (client, id) =>
  eventually(async () => {
    const run = await client.get(`/v1/runs/${id}`);
    assert.equal(run.status, "completed");
    return run;
  });

onEachStore("runs in the service", () => {
  it("streams only the final agent's text, and no step's values", async () => {
    const model = await kept(
      startModelServer((_body, _stream, count) => (count === 1 ? "the draft" : ["Good ", "day."])),
    );
    const { call } = await serving(
      workflow(`- { id: draft, agent: { prompt: Draft } }\n${AGENT}`) + modelAt(model),
    );
    const { text } = await call(START, await jwt("ann"), { input: "hi", stream: true });
    const events = eventsIn(text);
    assert.equal(
      events
        .filter(({ event }) => event === "text.delta")
        .map((one) => one.text)
        .join(""),
      "Good day.",
    );
    assert.deepEqual([events[0].event, events.at(-1).output], ["run", "Good day."]);
    assert.doesNotMatch(text, /the draft/);
  });

  it("takes an agent for final only if nothing can change or check its text", () => {
    const agent = (id, next, more = {}) => ({
      id,
      agent: { prompt: "x", ...more },
      routes: { default: next },
    });
    const response = (text) => ({ id: "out", kind: "Response", response: text });
    const check = {
      id: "check",
      kind: "Validator",
      validate: { when: "not_empty" },
      routes: { pass: "END", fail: "END" },
    };
    for (const [spec, expected] of [
      [{ steps: [agent("a", "b"), agent("b", "END")] }, ["b"]],
      [{ steps: [agent("a", "out"), response("{{ steps.a }}")] }, ["a"]],
      [{ steps: [agent("a", "out"), response("{{ previous | upcase }}")] }, []],
      [{ steps: [agent("a", "check"), check] }, []],
      [{ steps: [agent("a", "END", { output: { format: "json" } })] }, []],
      [{ start: ["a", "check"], steps: [agent("a", "END"), check] }, []],
      [{ start: ["a", "b"], steps: [agent("a", "c"), agent("b", "c"), agent("c", "END")] }, ["c"]],
    ])
      assert.deepEqual([...finalAgents(spec)], expected, JSON.stringify(spec));
  });

  it("keeps a model's words in an error from the caller", async () => {
    const model = await kept(startModelServer(() => "unchecked words"));
    const { run, get } = await serving(
      workflow("- { id: a, agent: { prompt: x, output: { format: json } } }") + modelAt(model),
    );
    const { error, run_id } = await run({}, await jwt("ann"));
    assert.deepEqual([error.code, /unchecked/.test(error.message)], ["parse_error", false]);
    assert.match((await get(`/v1/runs/${run_id}`)).error.message, /unchecked words/);
  });

  it("finishes a run whose client has left, and lets another follow it", async () => {
    const model = await heldModel();
    const client = await serving(workflow(AGENT) + modelAt(model));
    const leave = new AbortController();
    const { headers } = await client.open(START, TOKEN, { stream: true }, { signal: leave.signal });
    await model.request();
    leave.abort();
    const following = await client.open(`GET /v1/runs/${headers.get("x-run-id")}/events`, TOKEN);
    model.answer("done");
    assert.equal(eventsIn(await following.text()).at(-1).output, "done");
  });

  it("refuses bad input, large bodies, and too many requests or runs", async () => {
    const model = await heldModel();
    const files =
      workflow(AGENT) +
      modelAt(model) +
      workflow(says("x"), "input: { properties: { n: { type: integer } } }", "typed");
    const { call, run, url } = await serving(files, {
      maxRuns: 2,
      maxUserRuns: 1,
      rateLimit: 8,
      maxBody: 200,
    });
    assert.match((await run({ input: { n: "x" } }, TOKEN, "typed")).error.message, /does not fit/);
    assert.match((await run("{")).error.message, /not JSON/);
    assert.match((await run({ inptu: 1 })).error.message, /inptu/);
    assert.equal((await call(START, TOKEN, { input: "x".repeat(200) })).status, 413);
    const chunked = { method: "POST", duplex: "half", headers: { authorization: `Bearer ${TOKEN}` } };
    const body = ReadableStream.from([Buffer.alloc(150, " "), Buffer.alloc(150, " ")]);
    assert.equal((await fetch(`${url}/v1/workflows/main/runs`, { ...chunked, body })).status, 413);

    const [ann, bob, cy] = await Promise.all(["ann", "bob", "cy"].map((user) => jwt(user)));
    const { run_id } = await run({ wait: false }, ann);
    assert.match((await run({}, ann)).error.message, /One user may have 1 run/);
    assert.equal((await call(START, bob, { wait: false })).status, 202);
    assert.match((await run({}, cy)).error.message, /limit of 2 runs/);
    assert.equal((await call(`POST /v1/runs/${run_id}/cancel`, ann)).json.status, "cancelled");
    assert.equal((await call(START, cy, { wait: false })).status, 202);

    const answers = await Promise.all(
      Array.from({ length: 9 }, async () => call("GET /v1/runs", await jwt("dee"))),
    );
    assert.deepEqual(
      answers
        .filter(({ status }) => status !== 200)
        .map(({ status, headers }) => [status, headers.has("retry-after")]),
      [[429, true]],
    );
  });

  it("counts a user's requests anew each minute", () => {
    const rate = new RateLimit({ rateLimit: 1 });
    rate.count("ann", 0);
    assert.throws(() => rate.count("ann", 59_000), /in 1 s/);
    rate.count("ann", 60_000);
  });

  it("makes one run of requests with one Idempotency-Key, and writes only if the trigger allows", async () => {
    const shop = await kept(startServer(() => ({ body: "paid" })));
    const pay = `- { id: pay, kind: APICall, http: { url: "${shop.url}", method: POST } }`;
    const { call, run } = await serving(
      workflow(pay, "trigger: { allow_side_effects: true }") + workflow(pay, "", "barred"),
    );
    const ask = async () => (await call(START, TOKEN, {}, { headers: { "idempotency-key": "k" } })).json;
    const answers = [...(await Promise.all([ask(), ask(), ask()])), await ask()];
    assert.deepEqual(
      [...new Set(answers.map(({ run_id, output }) => `${run_id} ${output}`))],
      [`${answers[0].run_id} paid`],
    );
    assert.deepEqual(
      [(await run({}, TOKEN, "barred")).error.code, shop.requests.length],
      ["side_effects_not_approved", 1],
    );
  });

  it("pauses, steers, resumes and aborts an agent", async () => {
    let gate = Promise.withResolvers();
    const model = await kept(startModelServer(() => gate.promise));
    const steps = `
      - { id: agent, kind: AutonomousAgent, agent: { steering: Work., tools: [{ ref: look }] }, routes: { default: END, aborted: reply } }
      - { id: look, kind: Template, description: Looks., template: seen }
      ${says("stopped")}`;
    const client = await serving(workflow(steps) + modelAt(model));
    const paused = async () => {
      gate = Promise.withResolvers();
      const turn = model.requests.length + 1;
      const { run_id } = await client.run({ wait: false });
      const control = (action, message) =>
        client.call(`POST /v1/runs/${run_id}/${action}`, TOKEN, { message });
      await model.request(turn);
      assert.equal((await control("pause")).status, 202);
      gate.resolve({ calls: [{ name: "look" }] });
      gate = { promise: "finished" };
      await eventually(async () =>
        assert.equal((await client.get(`/v1/runs/${run_id}`)).approvals[0]?.kind, "pause"),
      );
      return control;
    };
    assert.equal((await (await paused())("steer", "Be brief.")).json.output, "finished");
    assert.match(model.requests.at(-1).body, /Be brief/);
    assert.equal((await (await paused())("resume")).json.output, "finished");
    const control = await paused();
    assert.deepEqual(
      [(await control("abort")).json.output, (await control("pause")).status],
      ["stopped", 409],
    );
  });

  it("takes back a pause that the agent has not heard yet, on a resume or a steer", async () => {
    for (const action of ["resume", "steer"]) {
      const gate = Promise.withResolvers();
      const model = await kept(
        startModelServer((_body, _stream, count) => (count === 1 ? gate.promise : "done")),
      );
      const steps = `
        - { id: agent, kind: AutonomousAgent, agent: { steering: Work., tools: [{ ref: look }] } }
        - { id: look, kind: Template, description: Looks., template: seen }`;
      const client = await serving(workflow(steps) + modelAt(model));
      const { run_id } = await client.run({ wait: false });
      await model.request();
      await client.call(`POST /v1/runs/${run_id}/pause`, TOKEN);
      const asked = client.call(`POST /v1/runs/${run_id}/${action}`, TOKEN, { message: "Go on." });
      const { requests } = await storeOf(client.folder);
      await eventually(async () => assert.notEqual((await requests.controls(run_id))[0]?.action, "pause"));
      gate.resolve({ calls: [{ name: "look" }] });
      await Promise.all([asked, completed(client, run_id)]);
    }
  });

  it("continues a run whose question has expired, or was decided by a process that then ended", async () => {
    const asks = (more) =>
      `- { id: ask, kind: HumanInTheLoop, human: { message: Go?${more} }, routes: { approved: END, rejected: END } }`;
    const client = await serving(workflow(asks("")) + workflow(asks(", timeout: 0.3"), "", "brief"));
    const [decided, expired] = [await client.run(), await client.run({}, TOKEN, "brief")];
    await (await storeOf(client.folder)).requests.decide(decided.approvals[0].id, {
      decision: "approved",
      by: "x",
      comment: "",
    });
    const signals = await Promise.all(
      [decided, expired].map(async ({ run_id }) => (await completed(client, run_id)).steps[0].signal),
    );
    assert.deepEqual(signals, ["approved", "rejected"]);
  });

  it("lets runs finish when it shuts down, and takes no new ones", async () => {
    const model = await heldModel();
    const { run, call, close } = await serving(workflow(AGENT) + modelAt(model), { grace: 60 });
    const running = run();
    await model.request();
    const closing = close();
    assert.deepEqual(
      [(await call("GET /healthz")).status, (await call(START, TOKEN, {})).status],
      [503, 503],
    );
    model.answer("done");
    assert.equal((await running).output, "done");
    await closing;
  });

  it("goes on after a shutdown with the branch beside an open question", async () => {
    const model = await kept(
      startModelServer((_body, _stream, count) => (count === 1 ? new Promise(() => {}) : "done")),
    );
    const steps = `
      - { id: ask, kind: HumanInTheLoop, human: { message: Go? }, routes: { approved: END, rejected: END } }
      - { id: answer, agent: { prompt: Hi }, routes: { default: END } }`;
    const first = await serving(workflow(steps, "start: [ask, answer]") + modelAt(model));
    const { run_id } = await first.run({ wait: false });
    await model.request();
    await first.close();
    const { get } = await serviceOn(first.folder);
    await eventually(async () => assert.equal((await get(`/v1/runs/${run_id}`)).steps[0]?.id, "answer"));
  });
});

describe("a service that works alone", () => {
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    it(`takes a run up again after ${signal}, and repeats no finished write`, async () => {
      const shop = await kept(startServer(() => ({ body: "paid" })));
      const model = await kept(
        startModelServer((_body, _stream, count) => (count === 1 ? new Promise(() => {}) : "done")),
      );
      const steps = `- { id: pay, kind: APICall, http: { url: "${shop.url}", method: POST } }\n${AGENT}`;
      const folder = project(workflow(steps, "trigger: { allow_side_effects: true }") + modelAt(model), {
        AGENTGRAPH_TOKEN: TOKEN,
      });
      await release(folder);
      const { child, done, run } = await processOn(folder, "serve", "--port", "0", "--grace", "0");
      const { run_id } = await run({ wait: false });
      await model.request();
      child.kill(signal);
      const { code } = await done;
      if (process.platform !== "win32") assert.equal(code, signal === "SIGTERM" ? 0 : null);
      assert.deepEqual(
        [(await completed(await serviceOn(folder), run_id)).output, shop.requests.length],
        ["done", 1],
      );
    });
  }
});

onEachStore("deployments in a running service", () => {
  it("picks up a new version, and lets a started run finish on its own", async () => {
    const steps = (text) =>
      `- { id: ask, kind: HumanInTheLoop, human: { message: Go? }, routes: { approved: reply, rejected: END } }\n${says(text)}`;
    const { run, call, folder } = await serving(workflow(steps("old")));
    const first = await run();
    folder.write("main.agent.yaml", workflow(says("new")));
    await release(folder);
    await eventually(async () => assert.equal((await run()).output, "new"));
    const { json } = await call(`POST /v1/approvals/${first.approvals[0].id}`, TOKEN, {
      decision: "approved",
    });
    assert.deepEqual([json.version, json.output], [1, "old"]);
  });

  it("picks up a changed .env", async () => {
    const shop = await kept(startServer(({ url }) => ({ body: url })));
    const { run, folder } = await serving({
      ".env": "PART=old",
      "main.agent.yaml":
        workflow("- { id: get, kind: APICall, http: { connection: shop, url: /x } }") +
        document("Connection", "shop", `type: http\nurl: ${shop.url}/\${PART}`),
    });
    assert.equal((await run()).output, "/old/x");
    folder.write(".env", "PART=new");
    await eventually(async () => assert.equal((await run()).output, "/new/x"));
  });

  it("keeps a session on its side of a canary", async () => {
    const folder = project(workflow(says("old")));
    await release(folder);
    folder.write("main.agent.yaml", workflow(says("new")));
    await release(folder, { canary: 50 });
    const { run } = await serviceOn(folder);
    const round = () =>
      Promise.all(Array.from({ length: 12 }, async (_, n) => (await run({ session: `s${n}` })).output));
    const outputs = await round();
    assert.deepEqual([new Set(outputs).size, await round()], [2, outputs]);
  });

  it("names what it refuses, goes on with the last sound version, and drops what was removed", async () => {
    const { run, get, lines, folder } = await serving(workflow(says("old")));
    folder.write("deployments.agent.yaml", document("Deployment", "main", "version: 7"));
    await eventually(async () =>
      assert.match((await get("/v1/workflows")).refusals[0].reason, /main@7 is not published/),
    );
    assert.match(lines.at(-1), /^Refused main: /);
    assert.equal((await run()).output, "old");
    folder.write("deployments.agent.yaml", "");
    await eventually(async () => assert.equal((await run()).error?.code, "not_found"));
  });

  it("fires each slot once, between two services", async () => {
    const shop = await kept(startServer(() => ({ body: "ok" })));
    const steps = `- { id: tell, kind: APICall, http: { url: "${shop.url}", method: POST, body: "{{ input }} {{ run.scheduled_at }}" } }`;
    const { folder, lines } = await serving(
      workflow(steps, `trigger: { schedule: "* * * * * *", input: tick, allow_side_effects: true }`),
    );
    const second = await serviceOn(folder);
    await shop.request(3);
    const bodies = shop.requests.map(({ body }) => body);
    assert.deepEqual([...new Set(bodies)], bodies);
    assert.match(bodies[0], /^tick \d{4}-.*\.000Z$/);
    assert.doesNotMatch([lines, second.lines].join(), /could not|refused|missed/);
  });

  it("holds its schedules to no user's limit", async () => {
    const shop = await kept(startServer(() => undefined));
    const steps = `- { id: get, kind: APICall, http: { url: "${shop.url}", timeout: 600 } }`;
    const names = Array.from({ length: 21 }, (_, n) => `w${n}`);
    await serving(
      names.map((name) => workflow(steps, 'trigger: { schedule: "* * * * * *" }', name)).join(""),
    );
    await eventually(() => assert.ok(shop.requests.length > 20));
  });

  it("checks a trigger, and shows dates in its zone", async () => {
    for (const [trigger, message] of [
      ["schedule: 61 * * * *", /no cron pattern/],
      ["timezone: Mars/Olympus", /no time zone/],
      ["path: /v1/runs", /keeps "\/v1\/runs"/],
      ["method: GET", /needs "path"/],
      ["schedule: '@daily', input: 1 }\ninput: { type: string", /does not fit/],
    ])
      await assert.rejects(project(workflow(says("x"), `trigger: { ${trigger} }`)).snapshot(), message);
    const dates = says("{{ input | date: '%H' }} {{ '2027-01-01' | date: '%d' }}");
    const zoned = project(workflow(dates, "trigger: { timezone: America/New_York }"));
    assert.equal((await zoned.run("2027-01-01T12:00:00Z")).output, "07 01");
  });
});
