import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import {
  EVERYTHING,
  startEverything,
  startHandshakeless,
  startScripted,
  tool,
} from "../support/mcp-servers.ts";
import { document, kept, pathOf, project, workflow } from "../support/project.ts";
import { closedAddress, startServer } from "../support/servers.ts";
import { assertEnds, grandchildIn, WRAPPER } from "../support/wrapper.ts";

const TOKEN = "planted-credential";
const WRITING = { allowSideEffects: true };
const DONE = { content: [{ type: "text", text: "done" }] };

const local = (...args) => `command: ${JSON.stringify(process.execPath)}\nargs: ${JSON.stringify(args)}`;
const step = (id, settings, more = "") =>
  `- { id: ${id}, kind: MCP, mcp: { connection: box, ${settings} }, ${more} }\n`;

function app(connection, steps, environment = {}) {
  const main = workflow(steps) + document("Connection", "box", `type: mcp\n${connection}`);
  return project({ "main.agent.yaml": main, "wrapper.cjs": WRAPPER }, { TOKEN, ...environment });
}

async function scripted(steps, call = () => DONE, tools = [tool("save")]) {
  const server = await kept(startScripted({ list: () => ({ tools }), call }));
  return { server, ...app(`url: ${server.url}`, steps) };
}

for (const transport of ["stdio", "sse", "streamableHttp"]) {
  describe(`the reference MCP server over ${transport}`, () => {
    let server;
    let connection = local(EVERYTHING);
    before(async () => {
      if (transport === "stdio") return;
      server = await startEverything(transport);
      connection = `url: ${server.url}\n${transport === "sse" ? "transport: sse" : ""}`;
    });
    after(() => server?.close());

    it("gives text, structure and a description of an image, with no leave to write", async () => {
      const { output, error } = await app(
        connection,
        step("sum", 'tool: get-sum, arguments: { a: "{{ input.a }}", b: 3 }') +
          step("weather", 'tool: get-structured-content, arguments: "{{ input.place }}"') +
          step("logo", "tool: get-tiny-image") +
          '- { id: all, kind: Response, response: ["{{ steps.sum }}", "{{ steps.weather }}", "{{ steps.logo }}"] }',
      ).run({ a: 2, place: { location: "Chicago" } });
      assert.ifError(error);
      assert.match(output[0], /2 and 3 is 5/);
      assert.equal(typeof output[1].temperature, "number");
      assert.match(output[2], /^.{1,80}\n\[image: image\/png, [\d,]+ bytes\]\n.{1,80}$/);
    });

    it("keeps one session for the whole run", async () => {
      const toggle = "tool: toggle-simulated-logging";
      const { output } = await app(connection, step("on", toggle) + step("off", toggle)).run("", WRITING);
      assert.match(output, /^Stopped/);
    });

    it("goes on with the session after a call has timed out", async () => {
      const echo = "tool: echo, arguments: { message: hi }";
      const slow = "tool: trigger-long-running-operation, arguments: { duration: 60 }, timeout: 0.3";
      const result = await app(
        connection,
        step("first", echo) +
          step("slow", slow, "routes: { default: END, timeout: again }") +
          step("again", echo),
      ).run("");
      assert.deepEqual([pathOf(result), result.output], ["first slow!:timeout again", "Echo: hi"]);
    });
  });
}

describe("an MCP step", () => {
  it("reaches a server that has no handshake", async () => {
    const { url } = await kept(startHandshakeless());
    const { output, error } = await app(`url: ${url}`, step("a", "tool: shout, arguments: { text: hi }")).run(
      "",
      WRITING,
    );
    assert.deepEqual([output, error?.message], ["HI", undefined]);
  });

  it("counts a tool as a write unless the server or the step says otherwise", async () => {
    const refused = await scripted(step("a", "tool: save"));
    assert.equal((await refused.run("")).error.code, "side_effects_not_approved");
    assert.deepEqual(refused.server.sent("tools/call"), []);
    assert.equal((await (await scripted(step("a", "tool: save", "effect: read"))).run("")).output, "done");
    const distrusted = await scripted(step("a", "tool: get", "effect: write"), undefined, [
      tool("get", { readOnlyHint: true }),
    ]);
    assert.equal((await distrusted.run("")).error.code, "side_effects_not_approved");
  });

  it("suggests the tool that was meant", async () => {
    const { error } = await (await scripted(step("a", "tool: svae"))).run("", WRITING);
    assert.equal(error.message, 'The MCP server "box" has no tool "svae". Did you mean "save"?');
  });

  for (const [written, complaint] of [
    ["{ count: many }", /In "count".*Expected "number"/],
    ["{}", /required property "count"/],
    ["{ count: 1, lable: x }", /no "lable"\. Did you mean "label"\?/],
    ['"{{ input }}"', /must give an object/],
  ]) {
    it(`does not send the arguments ${written}`, async () => {
      const schema = {
        properties: { count: { type: "number" }, label: { type: "string" } },
        required: ["count"],
      };
      const { run, server } = await scripted(step("a", `tool: save, arguments: ${written}`), undefined, [
        tool("save", {}, schema),
      ]);
      const { error } = await run("", WRITING);
      assert.match(error.message, complaint);
      assert.deepEqual([error.code, server.sent("tools/call")], ["invalid_input", []]);
    });
  }

  it("leaves to the server a schema that it cannot apply", async () => {
    const tools = [tool("save", {}, { properties: { name: { type: "string", pattern: "^(?!x)" } } })];
    const { run } = await scripted(step("a", "tool: save, arguments: { name: y }"), undefined, tools);
    assert.equal((await run("", WRITING)).output, "done");
  });

  it("fails, and does not retry, when the tool reports an error", async () => {
    const full = () => ({ isError: true, content: [{ type: "text", text: "The disk is full" }] });
    const { run, server } = await scripted(step("a", "tool: save, retry: { backoff: 0 }"), full);
    assert.equal((await run("", WRITING)).error.message, 'The tool "save" failed: The disk is full.');
    assert.equal(server.sent("tools/call").length, 1);
  });

  it("follows pages of tools until a cursor comes again", async () => {
    const pages = { first: ["one", "b"], b: ["two", "c"], c: ["three", "b"] };
    const list = (cursor = "first") => ({ tools: [tool(pages[cursor][0])], nextCursor: pages[cursor][1] });
    const server = await kept(startScripted({ list, call: () => DONE }));
    const { output } = await app(`url: ${server.url}`, step("a", "tool: three") + step("b", "tool: one")).run(
      "",
      WRITING,
    );
    assert.deepEqual([output, server.sent("tools/list").length], ["done", 3]);
  });

  it("gives up on pages that never end", async () => {
    const server = await kept(
      startScripted({ list: (cursor = "") => ({ tools: [], nextCursor: `${cursor}x` }) }),
    );
    const { error } = await app(`url: ${server.url}`, step("a", "tool: any")).run("");
    assert.match(error.message, /more than 100 pages/);
  });

  const dropped = (_params, response) => void response.destroy();
  const cutOff = (_params, response) =>
    void response.writeHead(200, { "content-type": "text/event-stream" }).end(": working\n\n");
  for (const [how, lose] of Object.entries({ dropped, cutOff })) {
    it(`repeats a write whose answer is lost (${how}) only if the tool is idempotent`, async () => {
      const once = (params, response, number) => (number === 1 ? lose(params, response) : DONE);
      const steps = step("a", "tool: save, retry: { backoff: 0 }");
      const risky = await scripted(steps, once);
      assert.match((await risky.run("", WRITING)).error.message, /may have been made/);
      assert.equal(risky.server.sent("tools/call").length, 1);
      const safe = await scripted(steps, once, [tool("save", { idempotentHint: true })]);
      assert.equal((await safe.run("", WRITING)).output, "done");
    });
  }

  it("starts a new session when the server has forgotten the old one", async () => {
    const forgetful = (_params, response, number) =>
      number === 1 ? void response.writeHead(404).end() : DONE;
    const { run, server } = await scripted(step("a", "tool: save, retry: { backoff: 0 }"), forgetful);
    assert.deepEqual([(await run("", WRITING)).output, server.sent("initialize").length], ["done", 2]);
  });

  it("tells the server of a cancellation, then ends the session", async () => {
    const called = Promise.withResolvers();
    const { run, runs, server } = await scripted(step("a", "tool: save"), () => called.resolve());
    const running = run("", WRITING);
    await called.promise;
    (await runs()).cancelAll();
    assert.equal((await running).status, "cancelled");
    const [notice] = server.sent("notifications/cancelled");
    assert.equal(notice.params.requestId, server.sent("tools/call")[0].id);
    assert.equal(server.requests.at(-1).method, "DELETE");
  });

  it("refuses an answer of more than 64 MB", async () => {
    const huge = () => ({ content: [{ type: "text", text: "x".repeat(65 * 1024 * 1024) }] });
    const { run } = await scripted(step("a", "tool: save"), huge);
    assert.match((await run("", WRITING)).error.message, /larger than 64 MB/);
  });

  for (const transport of ["streamable-http", "sse"]) {
    const at = (url) => `url: ${url}\ntransport: ${transport}\nheaders: { X-Api-Key: "\${TOKEN}" }`;

    it(`says why ${transport} cannot connect`, async () => {
      const closed = await app(at(await closedAddress()), step("a", "tool: any")).run("");
      assert.match(closed.error.message, /^Could not connect to .* refused/);
      const page = await kept(startServer(() => ({ headers: { "content-type": "text/html" }, body: "<p>" })));
      assert.match((await app(at(page.url), step("a", "tool: any")).run("")).error.message, /content.type/i);
    });

    it(`sends the credentials of ${transport} to their own origin alone`, async () => {
      const other = await kept(startServer(() => ({ status: 401, body: "" })));
      const own = await kept(
        startServer(() => ({ status: 307, headers: { location: other.url }, body: "" })),
      );
      assert.equal((await app(at(own.url), step("a", "tool: any")).run("")).error.code, "resource_denied");
      const keys = [own, other].map(({ requests }) => requests.map(({ headers }) => headers["x-api-key"]));
      assert.deepEqual(keys, [[TOKEN], [undefined]]);
    });
  }

  it("fails at once when an SSE server goes away during a call", async () => {
    const server = await kept(startEverything("sse"));
    const slow = "tool: trigger-long-running-operation, arguments: { duration: 60 }";
    const { run, events } = app(`url: ${server.url}\ntransport: sse`, step("a", slow));
    const running = run("");
    await eventually(() => assert.ok(events.some(({ request }) => request?.tool)));
    await server.close();
    assert.equal((await running).error.code, "resource_unavailable");
  });
});

describe("an MCP server that a run starts", () => {
  it("gets the connection's variables and no others, and its credentials are masked", async () => {
    const connection = `${local(EVERYTHING)}\nenv: { SHOP_KEY: "\${PLAIN}", STORE: "db://me:\${WORD}@host", MODE: careful }`;
    const { run, events } = app(connection, step("a", "tool: get-env"), {
      PLAIN: TOKEN,
      WORD: "planted-word",
    });
    const env = JSON.parse((await run("")).output);
    assert.deepEqual(
      ["SHOP_KEY" in env, env.MODE, env.AGENTGRAPH_CLI, env.TOKEN],
      [true, "careful", undefined, undefined],
    );
    assert.doesNotMatch(JSON.stringify(events), /planted/);
  });

  it("ends with its wrapper's children when the run does", async () => {
    const { run, root } = app(
      local("wrapper.cjs", EVERYTHING),
      step("a", "tool: echo, arguments: { message: hi }"),
    );
    assert.equal((await run("")).output, "Echo: hi");
    await assertEnds(await grandchildIn(root));
  });

  it("ends with its wrapper's children when the run is cancelled while it starts", async () => {
    const { run, runs, root } = app(
      local("wrapper.cjs", "-e", "setInterval(() => {}, 1000)"),
      step("a", "tool: any"),
    );
    const running = run("");
    const grandchild = await grandchildIn(root);
    (await runs()).cancelAll();
    assert.equal((await running).status, "cancelled");
    await assertEnds(grandchild);
  });

  it("reports its last words, masked, and leaves nothing when it fails to start", async () => {
    const script = 'console.error("Bad flags:", ...process.argv.slice(1)); process.exit(3)';
    const args = ["--", "--api-key", "${PLAIN}", "--token=planted-two", "X-Auth: Bearer planted-three"];
    const { run, root } = app(local("wrapper.cjs", "-e", script, ...args), step("a", "tool: any"), {
      PLAIN: TOKEN,
    });
    const { message } = (await run("")).error;
    assert.match(message, /"box" ended with exit code 3\. Its last output:\nBad flags: --api-key /);
    assert.doesNotMatch(message, /planted/);
    if (process.platform !== "win32") await assertEnds(await grandchildIn(root));
  });

  it("is ended when a line of its output passes 64 MB", async () => {
    const flood = 'process.stdout.write("x".repeat(65 * 1024 * 1024)); setInterval(() => {}, 1000)';
    const { error } = await app(local("-e", flood), step("a", "tool: any")).run("");
    assert.match(error.message, /larger than 64 MB/);
  });

  it("is started again for a retry after it has crashed, whatever it logs to its output", async () => {
    const { run, write } = app(local("crash.cjs"), step("a", "tool: get, retry: { backoff: 0 }"));
    write(
      "crash.cjs",
      `const fs = require("node:fs");
      console.log('Starting\\n{"level":"info"}');
      require("node:readline").createInterface(process.stdin).on("line", (line) => {
        const { id, method, params } = JSON.parse(line);
        if (method === "tools/call" && !fs.existsSync("crashed")) process.exit(fs.writeFileSync("crashed", "") ?? 1);
        const result = {
          initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "x", version: "1" } },
          "tools/list": ${JSON.stringify({ tools: [tool("get", { readOnlyHint: true })] })},
          "tools/call": ${JSON.stringify(DONE)},
        }[method];
        if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
      });`,
    );
    assert.equal((await run("")).output, "done");
  });
});
