import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openFile } from "../../runner/host.ts";
import { complete } from "../../server/features/completion/complete.ts";
import { startAgent } from "../support/a2a-server.ts";
import { EVERYTHING } from "../support/mcp-servers.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const BOX = document(
  "Connection",
  "box",
  `type: mcp\ncommand: ${JSON.stringify(process.execPath)}\nargs: [${JSON.stringify(EVERYTHING)}]`,
);
const SHOP = document("Connection", "shop", "type: http\nurl: https://shop.example");

/** The labels offered at `$0`. */
async function offers({ root, host }, text) {
  const path = join(root, "draft.agent.yaml");
  const opened = await openFile(path, root, host, { [path]: text.replace("$0", "") });
  return complete(opened, text.indexOf("$0"), {}).items.map(({ label }) => label);
}

describe("agentgraph connection", () => {
  it("lists an MCP server's tools, which the editor then completes", async () => {
    const app = project(BOX);
    const inStep = (lines) =>
      offers(app, workflow(`- id: a\n  kind: MCP\n  mcp:\n    connection: box\n    ${lines}`));
    assert.deepEqual(await inStep("tool: $0"), []);

    const { code, stdout } = await app.cli("connection", "box");
    assert.match(stdout, /^Connected to Everything .*, which has \d+ tools\.\n {2}echo {2}Echoes/);
    assert.deepEqual(
      [code, readFileSync(join(app.root, ".agentgraph/tools/.gitignore"), "utf8")],
      [0, "*\n"],
    );
    assert.ok((await inStep("tool: get-$0")).includes("get-sum"));
    assert.deepEqual(await inStep("tool: get-sum\n    arguments:\n      $0"), ["a", "b"]);
    assert.deepEqual(await inStep("tool: get-sum\n    arguments: { a: 1, $0 }"), ["b"]);
    const allowed = await offers(
      app,
      workflow(
        "- id: a\n  kind: AutonomousAgent\n  agent:\n    tools:\n      - { mcp: box, allow: [echo, $0] }",
      ),
    );
    assert.deepEqual([allowed.includes("get-sum"), allowed.includes("echo")], [true, false]);
  });

  it("lists an agent's skills and sends it no message", async () => {
    const agent = await kept(startAgent(() => undefined));
    const { json } = await project(document("Connection", "desk", `type: a2a\nurl: ${agent.url}`)).cli(
      "connection",
      "desk",
      "--json",
    );
    assert.deepEqual(json, {
      connected: true,
      message: "Connected to Travel desk, which has 1 skill.",
      abilities: [{ name: "Booking", description: "Books a seat." }],
    });
    assert.deepEqual(agent.messages, []);
  });

  it("tells an API that answers from one that refuses the credentials", async () => {
    const api = await kept(
      startServer(({ url }) => ({ status: url === "/?key=right" ? 404 : 401, body: "" })),
    );
    const app = project(
      document("Connection", "api", `type: http\nurl: ${api.url}\nquery: { key: "\${KEY}" }`),
    );
    const [right, wrong] = await Promise.all(
      ["right", "wrong"].map((KEY) => app.start(["connection", "api"], { KEY }).done),
    );
    assert.deepEqual([right.code, wrong.code, api.requests[0].method], [0, 1, "HEAD"]);
    assert.match(wrong.stdout, /401 Unauthorized.*credentials/);
  });

  it("masks the cause of a failure", async () => {
    const server = await kept(
      startServer(({ headers }) => ({ status: 403, body: `No ${headers["x-key"]}` })),
    );
    const spec = `type: mcp\nurl: ${server.url}\nheaders: { X-Key: "\${KEY}" }`;
    const { stdout } = await project(document("Connection", "box", spec), { KEY: "planted" }).cli(
      "connection",
      "box",
    );
    assert.match(stdout, /403 Forbidden: No (?!planted)/);
  });

  it("suggests the name that was meant", async () => {
    const { code, stderr } = await project(SHOP).cli("connection", "shpo");
    assert.deepEqual([code, stderr], [2, 'No enabled Connection is named "shpo". Did you mean "shop"?\n']);
  });
});

describe("completion around connections", () => {
  it("offers only the connections and the keys that fit", async () => {
    const app = project(BOX + SHOP);
    assert.deepEqual(await offers(app, workflow("- id: a\n  kind: MCP\n  mcp:\n    connection: $0")), [
      "box",
    ]);
    assert.deepEqual(await offers(app, document("Connection", "c", "type: mcp\ncommand: x\n$0")), [
      "args",
      "env",
      "access",
    ]);
  });
});
