import assert from "node:assert/strict";
import { startAgent } from "../support/a2a-server.ts";
import { startScripted, tool } from "../support/mcp-servers.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const SECRET = "planted se+cret";
const CALL = "- { id: a, kind: APICall, http: { connection: shop, method: POST } }";
const WRITING = { allowSideEffects: true };
let clients = 0;

const issuing = (more = {}) =>
  kept(
    startServer((_request, _response, count) => ({ body: { access_token: `planted-${count}`, ...more } })),
  );
const echoing = () => kept(startServer(({ headers }) => ({ body: headers.authorization.split(" ")[1] })));
const bearers = ({ requests }) => requests.map(({ headers }) => headers.authorization);

function app(issuer, server, { steps = CALL, type = "http", more = "" } = {}) {
  // Tokens are kept for each client, and a later test's server may get an earlier one's port.
  const client = `client_id: app${++clients}, client_secret: "\${SECRET}"`;
  const spec = `type: ${type}\nurl: ${server.url}\noauth: { token_url: "${issuer.url}/token", ${client}, ${more} }`;
  return project(workflow(steps) + document("Connection", "shop", spec), { SECRET });
}

describe("OAuth client credentials", () => {
  it("get one token for all runs, which is masked in each", async () => {
    const [issuer, shop] = [await issuing({ expires_in: "3600" }), await echoing()];
    const folder = app(issuer, shop, { more: "parameters: { scope: orders refunds }" });
    const results = await Promise.all([1, 2, 3].map(() => folder.run("", WRITING)));
    assert.deepEqual(bearers(issuer), [`Basic ${btoa(`app${clients}:planted%20se%2Bcret`)}`]);
    assert.equal(issuer.requests[0].body, "scope=orders+refunds&grant_type=client_credentials");
    assert.deepEqual(bearers(shop), Array(3).fill("Bearer planted-1"));
    assert.deepEqual(
      results.map(({ output }) => output),
      Array(3).fill("[masked]"),
    );
    assert.doesNotMatch(JSON.stringify(folder.events), /planted/);
  });

  it("replace a token that has expired, and can send the secret in the body", async () => {
    const [issuer, shop] = [await issuing({ expires_in: 1e-9 }), await echoing()];
    const folder = app(issuer, shop, { more: "secret_in: body" });
    await folder.run("", WRITING);
    await folder.run("", WRITING);
    assert.deepEqual(bearers(shop), ["Bearer planted-1", "Bearer planted-2"]);
    assert.equal(new URLSearchParams(issuer.requests[0].body).get("client_secret"), SECRET);
    assert.deepEqual(bearers(issuer), [undefined, undefined]);
  });

  it("try one new token when the server refuses one, but not after a redirect", async () => {
    const refusing = await kept(startServer(() => ({ status: 401, body: "" })));
    const steps = CALL.replace("POST", 'POST, url: "/a#part"');
    assert.equal(
      (await app(await issuing(), refusing, { steps }).run("", WRITING)).error.code,
      "resource_denied",
    );
    const moved = await kept(startServer(() => ({ status: 303, headers: { location: refusing.url } })));
    await app(await issuing(), moved).run("", WRITING);
    assert.deepEqual(bearers(refusing), ["Bearer planted-1", "Bearer planted-2", undefined]);
    assert.equal(moved.requests.length, 1);
  });

  it("say why no token came, send nothing on, and ask again in the next run", async () => {
    const shop = await echoing();
    const answers = [
      [
        ({ headers }) => ({ status: 400, body: `invalid_client ${headers.authorization}` }),
        /invalid_client Basic \[masked\]\. Check the connection's "oauth"\.$/,
      ],
      [() => ({ body: { token: "planted" } }), /gave no "access_token"/],
      [() => ({ status: 307, headers: { location: shop.url }, body: "" }), /answered 307/],
      [() => ({ status: 504, body: "" }), /answered 504 .*"retry" to the step\.$/],
    ];
    const issuer = await kept(startServer((request, _response, count) => answers[count - 1][0](request)));
    const folder = app(issuer, shop);
    for (const [, expected] of answers) assert.match((await folder.run("", WRITING)).error.message, expected);
    assert.equal(shop.requests.length, 0);
  });

  it("are checked while editing", async () => {
    const oauth = "{ token_url: login.example, client_id: me, client_secret: written-in-the-file }";
    const folder = project(
      document("Connection", "shop", `type: http\nurl: https://shop.example\noauth: ${oauth}`),
    );
    const problems = (await folder.cli("check", "--json")).json;
    assert.deepEqual(
      problems.map(({ code }) => code),
      ["invalid-url", "literal-secret"],
    );
  });

  it("serve an MCP server and an A2A agent", async () => {
    const mcp = await kept(
      startScripted({ list: () => ({ tools: [tool("t")] }), call: () => ({ content: [] }) }),
    );
    const agent = await kept(
      startAgent((task) => {
        task.begin();
        task.end("COMPLETED", "Done");
      }),
    );
    for (const [type, server, step] of [
      ["mcp", mcp, "kind: MCP, mcp: { connection: shop, tool: t }"],
      ["a2a", agent, "kind: A2A, a2a: { connection: shop, message: x }"],
    ]) {
      const folder = app(await issuing(), server, { type, steps: `- { id: a, ${step} }` });
      assert.equal((await folder.run("", WRITING)).error, null);
      assert.deepEqual([...new Set(bearers(server))], ["Bearer planted-1"]);
    }
  });
});
