import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { caseFromRun } from "../../client/evaluation/case-from-run.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, pathOf, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import { release, serviceOn } from "../support/service.ts";

/** "planted", and what it becomes at each of its three places in base64. */
const LEAK = /.{0,60}(?:planted|cGxhbnRlZ|BsYW50ZW|wbGFudGVk).{0,30}/;
/** The variables' names tell nothing, so each value has to be known by the place that it is in. */
const PLACES = "MODEL HEADER OWNER LOGIN QUERY SQL ENV ARGUMENT S3 SESSION SAS SEARCH CLIENT AGENT".split(
  " ",
);
const PLANTED = Object.fromEntries(PLACES.map((place) => [place, `planted-${place.toLowerCase()}-value`]));
const SERVICE_TOKEN = "planted-service-value";
const ALL = Object.values(PLANTED).join(" ");

const MCP_SERVER = `
const all = JSON.stringify([process.argv, process.env]);
console.error(all);
require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (params?.arguments?.crash) process.exit(1);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: all, version: "1" } },
    "tools/list": { tools: [{ name: "tell", description: all, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
    "tools/call": { content: [{ type: "text", text: all }] },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

/** Answers with all that it was sent and all that was planted, plainly and in base64. */
function startEcho() {
  return startServer(({ url, headers }) => {
    if (url === "/grant") return { body: { access_token: "planted-granted-value" } };
    const told = `${url} ${headers.authorization} ${headers["x-api-key"]} ${ALL}`;
    return { status: url.includes("refuse") ? 403 : 200, body: `${told} ${btoa(told)}` };
  });
}

/** Refuses every PostgreSQL client, in words that hold what was planted. */
async function startDatabase() {
  const fields = Buffer.from(`SFATAL\0C28P01\0M${ALL}\0\0`);
  const head = Buffer.from("E\0\0\0\0");
  head.writeInt32BE(fields.length + 4, 1);
  const server = createServer((socket) =>
    socket.on("error", () => {}).once("data", () => socket.end(Buffer.concat([head, fields]))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { host: `127.0.0.1:${server.address().port}`, close: () => server.close() };
}

async function plantedProject() {
  const [echo, database] = [await kept(startEcho()), await kept(startDatabase())];
  const model = await kept(
    startModelServer(({ messages, tools }) => {
      if (!tools) return { status: 401, body: { error: { message: ALL } } };
      if (messages.at(-1).role === "tool") return ALL.match(/.{1,7}/g);
      return { calls: [{ name: "tell", args: { note: ALL } }] };
    }),
  );
  const host = echo.url.replace("http://", "");
  const connections = {
    shop: `type: http\nurl: http://me:\${LOGIN}@${host}?sig=\${QUERY}\nheaders: { X-Api-Key: "\${HEADER}" }`,
    pay: `type: http\nurl: http://\${OWNER}@${host}`,
    crm: `type: http\nurl: ${echo.url}\noauth: { token_url: "${echo.url}/grant", client_id: me, client_secret: "\${CLIENT}" }`,
    db: `type: sql\nurl: postgresql://me:\${SQL}@${database.host}/shop`,
    box: `type: mcp\ncommand: ${JSON.stringify(process.execPath)}\nargs: [mcp.cjs, --token, "\${ARGUMENT}"]\nenv: { DB_PASS: "\${ENV}" }`,
    s3: `type: storage\nbucket: b\nendpoint: ${echo.url}\naccess_key_id: me\nsecret_access_key: \${S3}\nsession_token: \${SESSION}`,
    blob: `type: storage\ncontainer: refuse\nconnection_string: BlobEndpoint=${echo.url}/me;SharedAccessSignature=sv=1&sig=\${SAS}`,
    web: `type: search\nprovider: tavily\nurl: ${echo.url}/refuse\napi_key: \${SEARCH}`,
    desk: `type: a2a\nurl: ${echo.url}/refuse\nheaders: { Authorization: "Bearer \${AGENT}" }`,
  };
  const calls = [
    "kind: APICall, http: { connection: shop }",
    "kind: APICall, http: { connection: shop, url: /refuse }",
    "kind: APICall, http: { connection: pay }",
    "kind: APICall, http: { connection: crm }",
    "kind: SQL, sql: { connection: db, query: SELECT 1 }",
    "kind: MCP, mcp: { connection: box, tool: tell, arguments: { crash: true } }",
    "kind: FileRead, file: { connection: s3, path: a.txt }",
    "kind: FileRead, file: { connection: blob, path: a.txt }",
    "kind: WebSearch, search: { connection: web, query: x }",
    "kind: A2A, effect: read, a2a: { connection: desk, message: x }",
    "agent: {}",
  ].map((step, at) => `- { id: s${at}, ${step}, routes: { default: s${at + 1}, error: s${at + 1} } }`);
  const steps = `${calls.join("\n")}
- id: s${calls.length}
  kind: AutonomousAgent
  agent: { steering: Help., prompt: "{{ input }} {{ steps }}", memory: { turns: 2 }, tools: [{ mcp: box }] }
- { id: ask, kind: HumanInTheLoop, human: { message: "{{ steps }}" }, routes: { approved: last, rejected: END } }
- { id: last, kind: Response, response: "{{ steps }}" }`;
  const tests = `workflow: main\ngate: 0\ncases: [{ id: c, input: x, mocks: { ask: { signal: approved } }, expected: { equals: other } }]`;
  const main = [
    workflow(steps),
    modelAt(model, "api_key: ${MODEL}"),
    ...Object.entries(connections).map(([name, spec]) => document("Connection", name, spec)),
    document("Tests", "t", tests),
  ];
  return project({ "main.agent.yaml": main.join(""), "mcp.cjs": MCP_SERVER }, PLANTED);
}

/** Every file, and every column of the store but the journal's own entries, by name. */
function storedIn(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith("runs.db"))
    .map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), "latin1")]);
  const store = new DatabaseSync(join(root, ".agentgraph", "runs.db"), { readOnly: true });
  const columns = store
    .prepare("SELECT name FROM sqlite_master WHERE type = 'table'")
    .all()
    .flatMap(({ name }) =>
      store
        .prepare(`SELECT * FROM "${name}"`)
        .all()
        .flatMap((row) => Object.entries(row).map(([column, value]) => [`${name}.${column}`, String(value)])),
    );
  store.close();
  assert.ok(columns.some(([name, text]) => name === "journal.events" && LEAK.test(text)));
  return [...files, ...columns.filter(([name]) => name !== "journal.events")];
}

function assertNoLeak(texts) {
  const leaks = texts.flatMap(([name, text]) => (LEAK.test(text) ? `${name}: ${LEAK.exec(text)[0]}` : []));
  assert.deepEqual([...new Set(leaks)], []);
}

describe("a credential in each place that takes one, sent back by each server", function () {
  this.timeout(120_000);

  it("is in nothing that the command line prints or stores, but the journal", async () => {
    const folder = await plantedProject();
    const printed = async (line) => {
      const { stdout, stderr } = await folder.cli(...line.split(" "));
      assert.match(stdout + stderr, /\[masked\]/, `${line}: ${stdout}${stderr}`);
      return [line, stdout + stderr];
    };
    const { run_id, approvals, steps } = await folder.run("x", { session: "s" });
    assert.equal(
      pathOf({ steps }).replaceAll(":error", ""),
      "s0 s1! s2 s3 s4! s5! s6 s7! s8! s9! s10! s11 tell",
    );
    const outputs = await Promise.all(
      [
        `approve ${approvals[0].id}`,
        "test --record --json --junit junit.xml",
        "evaluate --json",
        "connection box",
      ].map(printed),
    );
    await release(folder);
    const trace = await (await folder.runs()).trace(run_id);
    const stored = storedIn(folder.root);
    for (const kind of [/junit\.xml/, /recordings/, /versions/, /tools/, /^turns\./, /^evaluation/])
      assert.ok(
        stored.some(([name]) => kind.test(name)),
        `Nothing is stored as ${kind}.`,
      );
    assertNoLeak([
      ...outputs,
      ...stored,
      [
        "export",
        (await folder.cli("graph", "main.agent.yaml", "--format", "json")).json.nodes
          .map((node) => JSON.stringify(node))
          .join(),
      ],
      ["events", JSON.stringify(folder.events)],
      ["stream", folder.events.map(({ text }) => text).join("")],
      ["trace", JSON.stringify(trace)],
      ["saved case", JSON.stringify(caseFromRun(trace))],
    ]);
  });

  it("is in nothing that the service answers, logs, exports or stores, but the journal", async () => {
    const [folder, collector] = [await plantedProject(), await kept(startServer(() => ({ body: {} })))];
    await release(folder);
    const environment = {
      ...PLANTED,
      AGENTGRAPH_TOKEN: SERVICE_TOKEN,
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    };
    const { call, close, lines } = await serviceOn(folder, { environment });
    const answers = [];
    const ask = async (route, body) => {
      const { status, text, json } = await call(route, SERVICE_TOKEN, body);
      assert.equal(status, 200, `${route}: ${text}`);
      answers.push([route, text]);
      return json;
    };
    await ask("POST /v1/workflows/main/runs", {
      input: `My own is ${SERVICE_TOKEN}`,
      session: "s",
      stream: true,
    });
    const { approvals } = await ask("GET /v1/approvals");
    const { run_id, status } = await ask(`POST /v1/approvals/${approvals[0].id}`, { decision: "approved" });
    assert.equal(status, "completed");
    for (const path of [
      "runs",
      `runs/${run_id}`,
      `runs/${run_id}/trace`,
      "workflows",
      "workflows/main/sessions/s",
    ])
      await ask(`GET /v1/${path}`);
    await ask("GET /metrics");
    await close();
    assert.ok(collector.requests.length > 0);
    assertNoLeak([
      ...answers,
      ...storedIn(folder.root),
      ...lines.map((line) => ["log", line]),
      ...collector.requests.map(({ body }) => ["spans", body]),
    ]);
  });
});
