import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import * as fc from "fast-check";
import { localHost } from "../../runner/host.ts";
import { parseReadableJson, readableJson, recordingPath } from "../../runner/recording/file.ts";
import { startAgent } from "../support/a2a-server.ts";
import { EVERYTHING } from "../support/mcp-servers.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const KEY = "dummy-credential-0451";
const SESSION = "handed-out-by-the-shop-77";
const model = document(
  "AgentModel",
  "default",
  "provider: openai\nmodel: fake\napi_base: ${MODEL_URL}\napi_key: ${MODEL_KEY}",
);
const shop = document(
  "Connection",
  "shop",
  "type: http\nurl: ${SHOP_URL}\nheaders: { x-api-key: '${MODEL_KEY}' }",
);
const tests = (cases) => document("Tests", "main", `workflow: main\ncases:\n${cases}`);
const messagesOf = ({ json }) => json.cases.flatMap(({ failures }) => failures.map(({ message }) => message));

function recordingsOf({ root }) {
  const folder = join(root, "recordings/main");
  return Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]),
  );
}

/** Only `record` has the keys and the addresses. */
async function recordable(
  files,
  answer = ({ messages }) => `About ${messages.at(-1).content}`,
  serve = () => ({}),
) {
  const [models, server] = await Promise.all([kept(startModelServer(answer)), kept(startServer(serve))]);
  const made = project(files);
  const env = { MODEL_URL: models.url, MODEL_KEY: KEY, SHOP_URL: server.url, NODE: process.execPath };
  const sent = () => models.requests.length + server.requests.length;
  return {
    ...made,
    record: (...args) => made.start(["test", "--record", "--json", ...args], env).done,
    async replay(...args) {
      const before = sent();
      const result = await made.start(["test", "--replay", ...args], { SHOP_URL: server.url }).done;
      assert.equal(sent(), before);
      return result;
    },
  };
}

const asking = (prompt) =>
  workflow(`
    - { id: ask, kind: Agent, agent: { prompt: "${prompt}" }, routes: { default: END, error: sorry } }
    - { id: sorry, kind: Response, response: About nothing }`) +
  model +
  tests("- { id: one, input: tea, expected: { contains: About } }");

describe("recording and replaying", () => {
  it("replays a connection that has no token for this user", async () => {
    const files = (user) =>
      workflow("- { id: get, kind: APICall, http: { connection: shop, url: /me } }") +
      document(
        "Connection",
        "shop",
        `type: http\nurl: \${SHOP_URL}\nuser_tokens: { "${user}": "\${MODEL_KEY}" }`,
      ) +
      tests("- { id: one, expected: { contains: known } }");
    const made = await recordable(files(localHost().user), undefined, ({ headers }) => ({
      body: headers.authorization === `Bearer ${KEY}` ? "known" : "?",
    }));
    assert.equal((await made.record()).code, 0);
    made.write("main.agent.yaml", files("someone-else"));
    assert.equal((await made.replay()).code, 0);
  });

  it("keeps no credential, and replays writes, tokens and retries without keys", async () => {
    let orders = 0;
    const made = await recordable(
      workflow(`
        - { id: login, kind: APICall, http: { connection: shop, url: /login } }
        - id: order
          kind: APICall
          http:
            connection: shop
            method: POST
            url: "/orders/{{ steps.login.token }}"
            headers: { x-visit: "{{ steps.login.token }}" }
            retry: { attempts: 2, backoff: 0.01 }
        - { id: tell, kind: Agent, agent: { prompt: "{{ steps.order }} for ${SESSION}" } }`) +
        model +
        shop +
        tests(
          "- { id: orders, expected: { contains: ordered } }\n- { id: fails, expected: { equals: other } }",
        ),
      ({ messages }) => [`${messages[0].content} ${KEY.slice(0, 9)}`, KEY.slice(9)],
      ({ url, headers }) => {
        if (url === "/login") return { body: { token: SESSION, next_token: null, pin: 1 } };
        return ++orders === 1
          ? { status: 429, body: `Slow down, ${headers["x-api-key"]}` }
          : { body: { state: "ordered", by: headers["x-api-key"], at: url } };
      },
    );
    const recorded = await made.record("--allow-side-effects", "--junit", "report.xml");
    const saved = Object.values(recordingsOf(made)).join("");
    assert.match(saved, /Slow down, \[masked\]/);
    assert.ok(!saved.includes(SESSION));
    const reports = recorded.stdout + recorded.stderr + readFileSync(join(made.root, "report.xml"), "utf8");
    assert.ok(!(saved + reports).includes(KEY));

    const { json } = await made.replay("--json");
    assert.deepEqual(
      json.cases.map(({ status, replayed, failures }) => [status, replayed, failures[0]?.assertion]),
      [
        ["passed", true, undefined],
        ["failed", true, "equals"],
      ],
    );
  });

  it("gives the same files whatever the timing, and replays them after a CRLF checkout", async () => {
    const text =
      workflow(
        `
        - { id: left, kind: Agent, agent: { prompt: "left {{ input }}", memory: { turns: 3 }, skills: [style.md] }, routes: { default: both } }
        - id: each
          kind: Map
          map:
            over: [a, b, c, d]
            concurrency: 4
            steps: [{ id: item, kind: Agent, agent: { prompt: "item {{ item }} {{ input }}" } }]
          routes: { default: both }
        - { id: both, kind: Template, template: "{{ steps.left }} {{ steps.each | join: ',' }}" }`,
        "start: [left, each]",
      ) +
      model +
      tests(
        ["x", "y", "z"]
          .map(
            (id) =>
              `- { id: ${id}, inputs: [same, same, ${id}], expected: { equals: "left ${id} item a ${id},item b ${id},item c ${id},item d ${id}" } }`,
          )
          .join("\n"),
      );
    const files = { "main.agent.yaml": text, "style.md": "Be brief.\nBe kind.\n" };
    const made = await recordable(files, ({ messages }, _stream, count) =>
      sleep((count * 7) % 23, messages.at(-1).content),
    );
    assert.deepEqual(messagesOf(await made.record()), []);
    const first = recordingsOf(made);
    assert.match(first["x.json"], /^ +"Be kind.",?$/m);
    await made.record("--concurrency", "1");
    assert.deepEqual(recordingsOf(made), first);

    const saved = Object.entries(first).map(([name, content]) => [
      `recordings/main/${name}`,
      `\uFEFF${content}`,
    ]);
    for (const [name, content] of [...Object.entries(files), ...saved])
      made.write(name, content.replaceAll("\n", "\r\n"));
    const replayed = await made.replay("--json");
    assert.deepEqual([replayed.json.passed, messagesOf(replayed)], [3, []]);
  });

  it("replays run ids, the clock, chance, a tool loop, knowledge, a database and a judge", async () => {
    const text =
      workflow(`
        - { id: dice, kind: Functional, script: { language: javascript, code: "return Math.random()" } }
        - { id: rows, kind: SQL, sql: { connection: db, query: "select random() as n" } }
        - { id: find, kind: Search, search: { knowledge: notes, query: tea } }
        - id: agent
          kind: AutonomousAgent
          agent:
            steering: Help.
            prompt: "{{ run.id }} {{ run.started_at }} {{ 'now' | date: '%s%L' }} {{ steps.dice }} {{ steps.rows }} {{ steps.find }}"
            tools: [{ builtin: current_datetime }]`) +
      model +
      document("Connection", "db", "type: sql\nfile: shop.db") +
      document("Knowledge", "notes", "sources: [{ path: notes }]") +
      tests("- { id: all, inputs: [a, b], expected: { contains: utc, judge: { criteria: relevance } } }");
    const made = await recordable(
      { "main.agent.yaml": text, "notes/tea.md": "Tea is hot.", "shop.db": "" },
      ({ messages, tools }) => {
        if (!tools) return '{"reason": "Fine.", "grade": 5}';
        return messages.at(-1).role === "tool"
          ? messages.at(-1).content
          : { calls: [{ name: "current_datetime" }] };
      },
    );
    const recorded = await made.record();
    assert.equal(recorded.code, 0, recorded.stdout + recorded.stderr);
    for (const gone of ["shop.db", ".agentgraph"]) rmSync(join(made.root, gone), { recursive: true });
    const replayed = await made.replay("--json");
    assert.deepEqual(messagesOf(replayed), []);
    assert.equal(replayed.json.cases[0].scores[0].score, 1);
  });

  it("replays an MCP server, web search, embeddings and files", async () => {
    const text =
      workflow(`
        - { id: sum, kind: MCP, mcp: { connection: box, tool: get-sum, arguments: { a: 2, b: 3 } } }
        - { id: web, kind: WebSearch, search: { connection: web, query: tea } }
        - { id: vector, kind: Embedding, embedding: { model: vectors, text: tea } }
        - { id: find, kind: Search, search: { knowledge: notes, query: drink } }
        - { id: read, kind: FileRead, file: { path: notes/tea.md } }
        - { id: all, kind: Template, template: "{{ steps.sum }} {{ steps.web }} {{ steps.vector }} {{ steps.find }} read: {{ steps.read }}" }`) +
      document("AgentModel", "vectors", "provider: openai\nmodel: fake\napi_base: ${SHOP_URL}") +
      document("Connection", "box", "type: mcp\ncommand: ${NODE}\nargs: [server.mjs]") +
      document(
        "Connection",
        "web",
        "type: search\nprovider: tavily\nurl: ${SHOP_URL}\napi_key: ${MODEL_KEY}",
      ) +
      document("Knowledge", "notes", "sources: [{ path: notes }]\nembedding: { model: vectors }") +
      tests('- { id: all, expected: { contains: [is 5, Oolong, "0.25", tea.md, "read: Tea is hot"] } }');
    const made = await recordable(
      {
        "main.agent.yaml": text,
        "notes/tea.md": "Tea is hot.",
        "server.mjs": `import "${pathToFileURL(EVERYTHING).href}";`,
      },
      undefined,
      () => ({
        body: {
          data: [{ embedding: [0.25, 1] }],
          results: [{ title: "Oolong", url: "https://tea.example", content: "" }],
        },
      }),
    );
    const recorded = await made.record();
    assert.equal(recorded.code, 0, recorded.stdout + recorded.stderr);
    for (const gone of ["server.mjs", ".agentgraph"]) rmSync(join(made.root, gone), { recursive: true });
    made.write("notes/tea.md", "Changed.");
    assert.deepEqual(messagesOf(await made.replay("--json")), []);
  });

  it("replays a remote agent and a Python step", async () => {
    const agent = await startAgent((task) => task.reply({ text: "Take the train." }));
    const made = project({
      "main.agent.yaml":
        workflow(`
          - { id: ask, kind: A2A, a2a: { connection: desk, message: "{{ input }}" } }
          - { id: read, kind: Functional, script: { language: python, code: "return previous + open('tail.txt').read()" } }`) +
        document("Connection", "desk", "type: a2a\nurl: ${DESK}") +
        tests("- { id: one, input: Oslo, expected: { equals: Take the train. Early. } }"),
      "tail.txt": " Early.",
    });
    const recording = made.start(["test", "--record", "--json", "--allow-side-effects"], {
      DESK: agent.url,
    }).done;
    assert.deepEqual(messagesOf(await recording.finally(() => agent.close())), []);
    rmSync(join(made.root, "tail.txt"));
    const replayed = await made.cli("test", "--replay", "--json");
    assert.deepEqual([replayed.json.passed, messagesOf(replayed)], [1, []]);
  });

  it("evaluates from recordings, which opens no gate", async () => {
    const made = await recordable(asking("Ask {{ input }}"));
    await made.record();
    const { code, stdout } = await made.cli("evaluate", "--replay");
    const [{ replayed, tokens }] = (await made.cli("evaluations", "--json")).json;
    assert.deepEqual([code, replayed, tokens], [0, true, 15]);
    assert.match(stdout, /replayed/);
    assert.match(
      (await made.cli("publish", "main.agent.yaml", "--require-evaluation")).stderr,
      /has not been evaluated/,
    );
  });

  it("fails on a missing, stale or damaged recording, whatever routes there are, and survives a failed recording", async () => {
    const made = await recordable(asking("Line one\\nAsk {{ input }}"));
    assert.match(
      messagesOf(await made.replay("--json"))[0],
      /no recording at recordings\/main\/one.json, and "ask"/,
    );
    await made.record();
    const good = recordingsOf(made);

    made.write("main.agent.yaml", asking("Line one\\nTell {{ input }}"));
    const stale = await made.replay();
    assert.equal(stale.code, 1);
    assert.match(stale.stdout, /one.json is stale: the request of "ask" has changed/);
    assert.match(stale.stdout, /"Line one",\n +- +"Ask tea"\n +\+ +"Tell tea"/);
    made.write(
      "main.agent.yaml",
      asking("Line one\\nAsk {{ input }}").replace("model: fake", "model: other"),
    );
    assert.match((await made.replay()).stdout, /\+ +"served_by": "openai\/other"/);

    // Without a key, the error route still makes the case pass.
    await made.cli("test", "--record");
    assert.deepEqual(recordingsOf(made), good);

    for (const [content, cause] of [
      [`<<<<<<< HEAD\n${good["one.json"]}`, /not JSON/],
      [good["one.json"].replace('recording": 1', 'recording": 2'), /has format 2/],
    ]) {
      made.write("recordings/main/one.json", content);
      assert.match(messagesOf(await made.replay("--json"))[0], cause);
    }
  });

  it("writes any value so that it reads back the same", () => {
    const tricky = fc.dictionary(
      fc.constantFrom("$lines", "$$lines", "a"),
      fc.oneof(fc.constant("a\r\nb\n"), fc.array(fc.string())),
    );
    return fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), tricky), (value) => {
        const text = readableJson(value).replaceAll("\n", "\r\n");
        assert.equal(JSON.stringify(parseReadableJson(text)), JSON.stringify(value));
      }),
      { seed: 1 },
    );
  });

  it("gives each case a file of its own, inside the folder", () => {
    const ids = ["a", "A", "../a", "a/b", "a b", "nul", "é", "è", "x".repeat(300)];
    const paths = ids.map((id) => recordingPath("/p", "/p/t/all.agent.yaml", "main", id));
    assert.equal(new Set(paths.map((path) => path.toLowerCase())).size, ids.length);
    for (const path of paths) assert.match(path, /^t\/recordings\/all\.main\/(?!nul\.)[\w~-]{1,80}\.json$/);
  });
});
