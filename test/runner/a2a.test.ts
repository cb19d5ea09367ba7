import assert from "node:assert/strict";
import { startAgent } from "../support/a2a-server.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const TOKEN = "planted-credential";
const WRITING = { allowSideEffects: true };

const echo = (task, { parts }) => task.reply(...parts);
const endless = (task) => new Promise(() => task.begin());

function app(url, settings = 'message: "{{ input }}"', more = "") {
  const desk = document("Connection", "desk", `type: a2a\nurl: ${url}\nheaders: { X-Api-Key: "\${TOKEN}" }`);
  return project(workflow(`- { id: a, kind: A2A, a2a: { connection: desk, ${settings} }, ${more} }`) + desk, {
    TOKEN,
  });
}

for (const [binding, version] of [
  ["JSONRPC", "1.0"],
  ["HTTP+JSON", "1.0"],
  ["JSONRPC", "0.3"],
]) {
  describe(`an A2A agent over ${binding} ${version}`, () => {
    const agentThat = (work) => kept(startAgent(work, { binding, version }));

    it("gets text or data with the connection's headers, and replies", async () => {
      const agent = await agentThat(echo);
      const { run } = app(agent.url);
      assert.equal((await run("To Oslo", WRITING)).output, "To Oslo");
      assert.deepEqual((await run({ seats: 2 }, WRITING)).output, { seats: 2 });
      assert.deepEqual(new Set(agent.requests.map(({ headers }) => headers["x-api-key"])), new Set([TOKEN]));
    });

    it("is followed until its task ends, and its files are described", async () => {
      const agent = await agentThat(async (task) => {
        task.begin();
        await task.polled;
        task.deliver("plan", { text: "Leave at " }, { text: "nine." });
        task.deliver("ticket", { raw: btoa("12345"), filename: "t.pdf", mediaType: "application/pdf" });
        task.end("COMPLETED", "All done");
      });
      const { output } = await app(agent.url).run("To Oslo", WRITING);
      assert.equal(output, "Leave at nine.\n\n[file: t.pdf, application/pdf, 5 bytes]");
    });

    it("is told when the run is cancelled", async () => {
      const agent = await agentThat(endless);
      const { run, runs } = app(agent.url);
      const running = run("To Oslo", WRITING);
      await agent.polled;
      (await runs()).cancelAll();
      assert.deepEqual([(await running).status, agent.cancelled.length], ["cancelled", 1]);
    });
  });
}

describe("an A2A step", () => {
  it("is a write unless it says otherwise", async () => {
    const agent = await kept(startAgent(echo));
    assert.deepEqual(
      [(await app(agent.url).run("x")).error.code, agent.requests],
      ["side_effects_not_approved", []],
    );
    assert.equal((await app(agent.url, undefined, "effect: read").run("x")).output, "x");
  });

  for (const [state, complaint, code] of [
    ["FAILED", /"desk" failed at the task: Which day\?$/, "node_error"],
    ["REJECTED", /rejected the task/, "node_error"],
    ["INPUT_REQUIRED", /needs more input.*: Which day\?$/, "node_error"],
    ["AUTH_REQUIRED", /needs further authorization/, "resource_denied"],
  ]) {
    it(`fails on a task that is ${state}`, async () => {
      const agent = await kept(
        startAgent((task) => {
          task.begin();
          task.end(state, "Which day?");
        }),
      );
      const { error } = await app(agent.url, "message: x, retry: { backoff: 0 }").run("", WRITING);
      assert.match(error.message, complaint);
      assert.deepEqual([error.code, agent.messages.length], [code, 1]);
    });
  }

  it("cancels a task that takes too long, and does not send its message again", async () => {
    const agent = await kept(startAgent(endless));
    const { error } = await app(agent.url, "message: x, timeout: 2, retry: { backoff: 0 }").run("", WRITING);
    assert.match(error.message, /may have been made/);
    assert.deepEqual([error.code, agent.messages.length, agent.cancelled.length], ["timeout", 1, 1]);
  });

  for (const [failures, expected] of [
    [2, /^Booked$/],
    [Infinity, /503.*may have been made/],
  ]) {
    it(`does not send the message again when ${failures} polls fail`, async () => {
      let polls = 0;
      const intercept = (request, response, next) =>
        request.method === "GET" && request.url.includes("/tasks/") && polls++ < failures
          ? response.sendStatus(503)
          : next();
      const work = async (task) => {
        task.begin();
        await task.polled;
        task.end("COMPLETED", "Booked");
      };
      const agent = await kept(startAgent(work, { binding: "HTTP+JSON", intercept }));
      const { output, error } = await app(agent.url, "message: x, retry: { backoff: 0 }").run("", WRITING);
      assert.match(error?.message ?? output, expected);
      assert.equal(agent.messages.length, 1);
    });
  }

  it("polls again only after the time that the agent asks for", async () => {
    let polls = 0;
    const intercept = (request, response, next) =>
      request.method === "GET" && request.url.includes("/tasks/") && ++polls
        ? response.set("retry-after", "60").sendStatus(429)
        : next();
    const agent = await kept(startAgent((task) => task.begin(), { binding: "HTTP+JSON", intercept }));
    const { error } = await app(agent.url, "message: x, timeout: 0.5").run("", WRITING);
    assert.equal(error.code, "timeout");
    assert.ok(polls <= 1, `${polls} polls`);
  });

  it("finds the card below the address, at the host's root, or where it is told", async () => {
    const [nested, plain] = [await kept(startAgent(echo, { folder: "/team" })), await kept(startAgent(echo))];
    for (const url of [nested.url, `${plain.url}/a2a/`, `${nested.url}/.well-known/agent-card.json`])
      assert.equal((await app(url).run("x", WRITING)).output, "x");
  });

  it("sends no credential to another origin that the card names", async () => {
    const intercept = (_request, response) => response.sendStatus(401);
    const agent = await kept(startAgent(echo, { intercept }));
    const directory = await kept(startServer(() => ({ body: agent.card })));
    const { error } = await app(directory.url).run("x", WRITING);
    assert.ok(error.message.endsWith(`credentials are sent only to ${directory.url}.`), error.message);
    const keys = [directory, agent].map(({ requests }) =>
      requests.map(({ headers }) => headers["x-api-key"]),
    );
    assert.deepEqual(keys, [[TOKEN], [undefined]]);
  });

  for (const [answer, complaint] of [
    [{ status: 404, body: "" }, /has no card at http/],
    [{ body: "<html>" }, /card that cannot be read/],
    [
      { body: { supportedInterfaces: [{ protocolBinding: "GRPC" }] } },
      /neither JSON-RPC nor HTTP\+JSON.*"GRPC"/,
    ],
    [{ status: 502, body: "" }, /^After 3 attempts: .*502/],
  ]) {
    it(`says what is wrong with the card: ${complaint.source}`, async () => {
      const { url } = await kept(startServer(() => answer));
      assert.match(
        (await app(url, "message: x, retry: { backoff: 0 }").run("", WRITING)).error.message,
        complaint,
      );
    });
  }
});
