import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { document, kept, modelAt, pathOf, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const ASK = (id, to) =>
  `- { id: ${id}, kind: HumanInTheLoop, human: { message: "${id}?" }, routes: { approved: ${to}, rejected: END } }`;
const POST = (id, server, more = "") =>
  `- { id: ${id}, kind: APICall, http: { url: "${server.url}/${id}", method: POST }, ${more} }`;
const RUN = ["run", "main.agent.yaml", "--allow-side-effects", "--json"];

describe("an approval", () => {
  it("continues from the snapshot, whatever has become of the file", async () => {
    const folder = project(
      workflow(
        `${ASK("ask", "tell")}\n- { id: tell, kind: Response, response: "{{ previous }}: {{ steps.ask.comment }} by {{ steps.ask.by }}" }`,
      ),
    );
    const waiting = await folder.run("order");
    assert.deepEqual([waiting.status, waiting.approvals[0].message], ["waiting", "ask?"]);
    folder.write("main.agent.yaml", "broken: [");
    assert.equal(
      (await (await folder.runs()).decide(waiting.approvals[0].id, "approved", "fine")).output,
      "order: fine by tester",
    );
  });

  it("reaches its own step when two are open", async () => {
    const folder = project(workflow(`${ASK("a", "END")}\n${ASK("b", "END")}`, "start: [a, b]"));
    const [first, second] = (await folder.run("")).approvals;
    const runs = await folder.runs();
    assert.deepEqual((await runs.decide(second.id, "rejected")).approvals, [first]);
    assert.equal(pathOf(await runs.decide(first.id, "approved")), "a:approved b:rejected");
  });

  it("in a loop is asked anew each round, and repeats no earlier write", async () => {
    const server = await kept(startServer(() => ({ body: "ok" })));
    const folder = project(workflow(`${POST("write", server)}\n${ASK("again", "write")}`));
    const first = await folder.run("", { allowSideEffects: true });
    const second = await (await folder.runs()).decide(first.approvals[0].id, "approved");
    assert.notEqual(second.approvals[0].id, first.approvals[0].id);
    await (await folder.runs()).decide(second.approvals[0].id, "rejected");
    assert.equal(new Set(server.requests.map(({ headers }) => headers["idempotency-key"])).size, 2);
    assert.equal(server.requests.length, 2);
  });

  it("decided by several processes at once causes one write", async () => {
    const server = await kept(startServer(() => ({ body: "refunded" })));
    const folder = project(workflow(`${ASK("ask", "refund")}\n${POST("refund", server)}`));
    const { id } = (await folder.run("", { allowSideEffects: true })).approvals[0];
    const results = await Promise.all([1, 2, 3].map(() => folder.cli("approve", id)));
    assert.deepEqual(
      results.map(({ code }) => code).sort((a, b) => a - b),
      [0, 2, 2],
    );
    assert.match(results.find(({ code }) => code === 2).stderr, /already approved/);
    assert.equal(server.requests.length, 1);
  });

  it("can be decided from another process while a branch is still working", async () => {
    const released = Promise.withResolvers();
    const server = await kept(
      startServer(({ url }) =>
        url === "/slow" ? released.promise : (released.resolve({ body: "slow" }), { body: "after" }),
      ),
    );
    const folder = project(
      workflow(
        `${POST("slow", server, "routes: { default: END }")}\n${ASK("ask", "after")}\n${POST("after", server)}`,
        "start: [slow, ask]",
      ),
    );
    const running = folder.run("", { allowSideEffects: true });
    await server.request();
    const decided = await folder.cli(
      "approve",
      folder.events.find(({ type }) => type === "approval.requested").id,
      "--json",
    );
    assert.deepEqual([decided.json.output, (await running).output], ["slow\n\nafter", "slow\n\nafter"]);
  });

  it("does not count the wait against the run's time", async () => {
    const folder = project(workflow(ASK("ask", "END"), "limits: { timeout_seconds: 600 }"));
    const waiting = await folder.run("x");
    const store = new DatabaseSync(join(folder.root, ".agentgraph", "runs.db"));
    for (const { number, events } of store.prepare("SELECT number, events FROM journal").all()) {
      const aDayAgo = JSON.parse(events).map((event) => ({ ...event, at: event.at - 86_400_000 }));
      store.prepare("UPDATE journal SET events = ? WHERE number = ?").run(JSON.stringify(aDayAgo), number);
    }
    store.close();
    assert.equal(
      (await (await folder.runs()).decide(waiting.approvals[0].id, "approved")).status,
      "completed",
    );
  });

  it("is closed by cancelling its run", async () => {
    const folder = project(workflow(ASK("ask", "END")));
    const waiting = await folder.run("");
    const runs = await folder.runs();
    assert.deepEqual(await runs.cancel(waiting.run_id).then(({ status, approvals }) => [status, approvals]), [
      "cancelled",
      [],
    ]);
    await assert.rejects(runs.decide(waiting.approvals[0].id, "approved"), /no longer open/);
  });
});

describe("a crash", () => {
  /** Kills the process while its second request is under way. */
  async function crash(secondStep) {
    const server = await kept(
      startServer(({ url }, _response, count) => (count === 2 ? undefined : { body: url })),
    );
    const folder = project(workflow(`${POST("first", server)}\n${secondStep(server)}`));
    const { child, done } = folder.start(RUN);
    await server.request(2);
    child.kill("SIGKILL");
    await done;
    const runs = await folder.runs();
    const [{ run_id, status }] = await runs.list();
    assert.equal(status, "interrupted");
    return {
      runs,
      resumed: await runs.resume(run_id),
      urls: () => server.requests.map(({ url }) => url).join(" "),
    };
  }

  it("repeats an unfinished read, and no finished call", async () => {
    const { resumed, urls } = await crash((server) => POST("second", server, "effect: read"));
    assert.deepEqual([resumed.output, urls()], ["/second", "/first /second /second"]);
  });

  it("repeats an unfinished write that is idempotent", async () => {
    assert.equal(
      (await crash((server) => POST("second", server, "idempotent: true"))).resumed.status,
      "completed",
    );
  });

  for (const [decision, status, sent] of [
    ["approved", "completed", "/first /second /second"],
    ["rejected", "failed", "/first /second"],
  ]) {
    it(`asks before repeating any other write, and is ${status} when that is ${decision}`, async () => {
      const { runs, resumed, urls } = await crash((server) => POST("second", server));
      assert.match(resumed.approvals[0].message, /may or may not have been made/);
      assert.equal(urls(), "/first /second");
      assert.deepEqual(
        [(await runs.decide(resumed.approvals[0].id, decision)).status, urls()],
        [status, sent],
      );
    });
  }
});

describe("cancelling", () => {
  for (const how of ["from another process", "with Ctrl+C"]) {
    it(`${how} ends the run and its request`, async function () {
      if (how === "with Ctrl+C" && process.platform === "win32") this.skip();
      const server = await kept(startServer(() => undefined));
      const folder = project(workflow(`${POST("hang", server)}\n${POST("never", server)}`));
      const { child, done } = folder.start(RUN);
      const request = await server.request();
      if (how === "with Ctrl+C") child.kill("SIGINT");
      else
        assert.equal(
          (await folder.cli("cancel", (await folder.cli("runs", "--json")).json[0].run_id)).code,
          0,
        );
      await request.closed;
      const { code, json } = await done;
      assert.deepEqual([code, json.status, server.requests.length], [1, "cancelled", 1]);
    });
  }

  it("reaches a model and a retry inside a Map, and starts nothing more", async () => {
    const model = await kept(startServer(() => undefined));
    const busy = await kept(startServer(() => ({ status: 503, body: "" })));
    const inner = `
      - { id: think, kind: Agent, agent: { prompt: Hi }, routes: { default: never } }
      - { id: retry, kind: APICall, http: { url: "${busy.url}", retry: { backoff: 300 } }, routes: { default: never } }
      - { id: never, kind: Template, template: x }`;
    const folder = project(
      workflow("- { id: each, kind: Map, map: { over: [1, 2], concurrency: 1, workflow: inner } }") +
        workflow(inner, "start: [think, retry]", "inner") +
        modelAt(model),
    );
    const { child, done } = folder.start([...RUN, "--workflow", "main"]);
    const [asked] = await Promise.all([model.request(), busy.request()]);
    const [{ run_id }] = (await folder.cli("runs", "--json")).json;
    await folder.cli("cancel", run_id);
    await asked.closed;
    // The process has ended by itself, so it waits for no retry.
    assert.equal(pathOf((await done).json), "each! inner/think! inner/retry!");
    assert.deepEqual([child.exitCode, model.requests.length, busy.requests.length], [1, 1, 1]);
  });
});

describe("the store", () => {
  it("keeps the newest runs, and every one that waits", async () => {
    const steps = `- { id: gate, kind: Router, when: "equals: wait", routes: { true: ask, false: END } }\n${ASK("ask", "END")}`;
    const folder = project({
      "main.agent.yaml": workflow(steps),
      "agentgraph.yaml": document("Project", "p", "keep_runs: 2"),
    });
    const ids = [];
    for (const input of ["wait", "a", "b", "c"]) ids.push((await folder.run(input)).run_id);
    assert.deepEqual(
      (await (await folder.runs()).list()).map(({ run_id }) => run_id),
      [ids[3], ids[2], ids[0]],
    );
  });

  it("is made once by processes that start together", async () => {
    const folder = project(workflow("- { id: a, kind: Response, response: ok }"));
    const results = await Promise.all([1, 2, 3, 4].map(() => folder.cli(...RUN)));
    assert.deepEqual(
      results.map(({ code, stderr }) => code + stderr),
      ["0", "0", "0", "0"],
    );
  });

  it("has the format that the changelog names, refuses a newer one, and names a damaged file", async () => {
    const folder = project(workflow("- { id: a, kind: Response, response: ok }"));
    await folder.cli(...RUN);
    const store = new DatabaseSync(join(folder.root, ".agentgraph", "runs.db"));
    const { user_version } = store.prepare("PRAGMA user_version").get();
    assert.match(readFileSync("CHANGELOG.md", "utf8"), new RegExp(`run store has format ${user_version}\\b`));
    store.exec("PRAGMA user_version = 99");
    store.close();
    assert.match((await folder.cli("runs")).stderr, /newer Agent Graph \(format 99/);
    folder.write(".agentgraph/runs.db", "not a database, just some text that is long enough to be read");
    assert.match((await folder.cli("runs")).stderr, /runs\.db cannot be opened.*move it away/);
  });
});
