import assert from "node:assert/strict";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { SCOPES } from "../../service/authentication.ts";
import { ROUTES } from "../../service/routes/all.ts";
import { eventually } from "../support/eventually.ts";
import { startScripted, tool } from "../support/mcp-servers.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import { onEachStore, everyScope, jwt, SECRET, serviceOn, serving, TOKEN } from "../support/service.ts";

const ECHO = `- { id: reply, kind: Response, response: "{{ user.id }}: {{ input }}" }`;
const REVIEW = (more = "") => `
  - id: review
    kind: HumanInTheLoop
    human: { message: "Send the draft?"${more} }
    routes: { approved: reply, rejected: END }
  - { id: reply, kind: Response, response: "by {{ steps.review.by }}" }`;
const FETCH = (id = "get") => `- { id: ${id}, kind: APICall, http: { connection: shop, url: /${id} } }`;

describe("the service's authentication", () => {
  it("refuses every route to no token, a wrong scope and a wrong team", async () => {
    const { call, run, get } = await serving(
      workflow(REVIEW(), "access: { owner: pay }\ntrigger: { path: /own }"),
    );
    const { run_id, approvals } = await run({ session: "s" }, await jwt("ann", { teams: ["pay"] }));
    const stranger = await everyScope("bob", "other");
    const mcp = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
    /** For each route: a sound request, and what a caller of another team gets for it. */
    const cases = {
      listWorkflows: [200],
      getSession: [404, undefined, "?user=ann"],
      deleteSession: [404, undefined, "?user=ann"],
      startRun: [404, {}],
      listRuns: [200],
      getRun: [404],
      followRun: [404],
      getTrace: [404],
      cancelRun: [404],
      pauseRun: [404, {}],
      resumeRun: [404, {}],
      steerRun: [404, { message: "x" }],
      abortRun: [404, {}],
      listApprovals: [200],
      decideApproval: [404, { decision: "approved" }],
      getTraffic: [200],
      listRollouts: [200],
      getActivity: [200],
      getSnapshot: [404],
      getLogs: [200],
      createChatCompletion: [404, { model: "main", messages: [{ role: "user", content: "x" }] }],
      listModels: [200],
      mcp: [200, mcp("tools/list", {})],
      getMetrics: [200],
      getOpenApi: [200],
      own: [404, {}],
    };
    const routes = [...ROUTES, { id: "own", method: "POST", path: "/own", scopes: ["agent:run"] }];
    assert.deepEqual(
      routes.map(({ id }) => id),
      Object.keys(cases),
    );
    for (const { id, method, path, scopes } of routes) {
      const [status, body, query = ""] = cases[id];
      const filled = path
        .replace(":name", "main")
        .replace(":session", "s")
        .replace(":id", id === "decideApproval" ? approvals[0].id : run_id);
      const ask = (token) =>
        call(`${method} ${filled}${query}`, token, body, {
          headers: { accept: "application/json, text/event-stream" },
        });
      const unscoped = await jwt("ann", {
        teams: ["pay"],
        scopes: SCOPES.filter((one) => !scopes.includes(one)),
      });
      const foreign = await ask(stranger);
      assert.deepEqual(
        [(await ask()).status, (await ask("wrong")).status, (await ask(unscoped)).status, foreign.status],
        [401, 401, 403, status],
        id,
      );
      if (status === 200 && id !== "getMetrics" && id !== "getLogs")
        assert.doesNotMatch(foreign.text, new RegExp(`"main"|/own|${run_id}`), id);
    }
    assert.deepEqual(
      (await get("/v1/runs")).runs.map((one) => [one.run_id, one.status]),
      [[run_id, "waiting"]],
    );
    assert.equal((await call("GET /healthz")).status, 200);
  });

  it("takes no JWT that is expired, endless, unsigned, foreign or in the service's own name", async () => {
    const { call } = await serving(workflow(ECHO));
    const tokens = [
      await jwt("ann", { exp: "1h ago" }),
      await jwt("ann", { exp: null }),
      await jwt("ann", { secret: `${SECRET}!` }),
      await jwt("agentgraph:operator"),
      await jwt("a\0b"),
      await jwt("a".repeat(256)),
      await jwt(undefined),
      new UnsecuredJWT({ sub: "ann", scope: "agent:run" }).setExpirationTime("1h").encode(),
    ];
    for (const token of tokens) assert.equal((await call("GET /v1/runs", token)).status, 401);
  });

  it("checks a JWT against a key set, an issuer and an audience", async () => {
    const { publicKey, privateKey } = await generateKeyPair("ES256");
    const keys = await kept(startServer(async () => ({ body: { keys: [await exportJWK(publicKey)] } })));
    const { call, run } = await serving(
      workflow(ECHO, "access: { owner: pay }"),
      {},
      {
        AGENTGRAPH_JWT_SECRET: "",
        AGENTGRAPH_JWKS_URL: keys.url,
        AGENTGRAPH_JWT_AUDIENCE: "agents",
        AGENTGRAPH_JWT_ISSUER: "idp",
        AGENTGRAPH_JWT_TEAMS_CLAIM: "groups",
      },
    );
    const signed = (claims) =>
      new SignJWT({ sub: "ann", groups: ["pay"], scp: ["agent:run"], aud: "agents", iss: "idp", ...claims })
        .setProtectedHeader({ alg: "ES256" })
        .setExpirationTime("1h")
        .sign(privateKey);
    assert.equal((await run({ input: "hi" }, await signed())).output, "ann: hi");
    for (const token of [await signed({ aud: "mail" }), await signed({ iss: "other" }), await jwt("ann")])
      assert.equal((await call("GET /v1/runs", token)).status, 401);
  });

  it("does not start without a way to authenticate, or with a weak one", async () => {
    for (const [environment, message] of [
      [{}, /always authenticates/],
      [{ AGENTGRAPH_JWT_SECRET: "short" }, /at least 32 bytes/],
      [{ AGENTGRAPH_JWKS_URL: "https://127.0.0.1/keys" }, /AUDIENCE/],
    ])
      await assert.rejects(serviceOn(project({}), { environment }), message);
  });
});

onEachStore("access in the service", () => {
  it("keeps a user's runs and memory from others who lack the scope", async () => {
    const { call, run, get } = await serving(
      workflow(`- { id: reply, kind: Response, response: "{{ history | size }}" }`),
    );
    const [ann, bob, watcher] = await Promise.all([
      jwt("ann"),
      jwt("bob"),
      jwt("cy", { scopes: ["agent:observe"] }),
    ]);
    const { run_id } = await run({ input: "one", session: "s" }, ann);
    assert.deepEqual(
      [(await run({ session: "s" }, ann)).output, (await run({ session: "s" }, bob)).output],
      [2, 0],
    );
    const statuses = (token) =>
      Promise.all(
        [`/v1/runs/${run_id}`, `/v1/runs/${run_id}/trace`, "/v1/workflows/main/sessions/s?user=ann"].map(
          async (path) => (await call(`GET ${path}`, token)).status,
        ),
      );
    assert.deepEqual(await Promise.all([ann, bob, watcher].map(statuses)), [
      [200, 403, 200],
      [404, 403, 403],
      [200, 200, 200],
    ]);
    assert.deepEqual(
      (await get("/v1/runs", bob)).runs.map(({ user }) => user),
      ["bob"],
    );
    assert.deepEqual((await get("/v1/workflows/main/sessions/s", ann)).turns[0], {
      input: "one",
      output: "0",
    });
    await call("DELETE /v1/workflows/main/sessions/s", ann);
    assert.deepEqual(
      [(await run({ session: "s" }, ann)).output, (await run({ session: "s" }, bob)).output],
      [0, 2],
    );
  });

  it("does not show what was run outside the service", async () => {
    const { call, folder } = await serving(workflow(ECHO));
    assert.equal((await call(`GET /v1/runs/${(await folder.run("x")).run_id}`, TOKEN)).status, 404);
  });

  it("tells discovering from using, and lets only approvers read and decide a question", async () => {
    const access = "access: { owner: pay, discover: [sales], use: [shop, 'user:dee'], approve: [audit] }";
    const { call, run, get } = await serving(workflow(REVIEW(), access));
    const sales = await everyScope("sam", "sales");
    assert.equal((await get("/v1/workflows", sales)).workflows[0].name, "main");
    assert.equal((await run({}, sales)).error.code, "forbidden");
    const dee = await everyScope("dee");
    const {
      approvals: [asked],
      run_id,
    } = await run({}, dee);
    assert.deepEqual(Object.keys(asked), ["id", "step", "kind"]);
    const decide = (token) => call(`POST /v1/approvals/${asked.id}`, token, { decision: "approved" });
    for (const token of [dee, await everyScope("pat", "pay")])
      assert.equal((await decide(token)).status, 403);
    const auditor = await jwt("ada", { teams: ["audit"], scopes: ["agent:approve"] });
    assert.equal((await get("/v1/approvals", auditor)).approvals[0].message, "Send the draft?");
    const { json } = await decide(auditor);
    assert.deepEqual([json.status, json.output], ["completed", undefined]);
    assert.equal((await get(`/v1/runs/${run_id}`, dee)).output, "by ada");
    assert.equal((await decide(auditor)).status, 409);
  });

  for (const revoked of ["connection", "workflow"]) {
    it(`stops a running graph when its grant on the ${revoked} is revoked`, async () => {
      const { promise: held, resolve: letGo } = Promise.withResolvers();
      const shop = await kept(startServer(() => held));
      const files = (users) =>
        workflow(
          `${FETCH("first")}\n${FETCH("second")}`,
          `access: { owner: pay, use: [${revoked === "workflow" ? users : "shop"}] }`,
        ) +
        document(
          "Connection",
          "shop",
          `type: http\nurl: ${shop.url}\naccess: { owner: pay, use: [${revoked === "connection" ? users : "shop"}] }`,
        ) +
        (users ? "" : document("Deployment", "witness", "version: 1"));
      const { run, doer, folder } = await serving(files("shop"));
      const ann = await jwt("ann", { teams: ["shop"] });
      const running = run({}, ann);
      await shop.request();
      folder.write("main.agent.yaml", files(""));
      await eventually(() => assert.match(doer.lines.join(), /Refused witness/));
      letGo({ body: "ok" });
      const { status, error } = await running;
      assert.deepEqual(
        [status, error.code, error.step, shop.requests.length],
        ["failed", "resource_denied", "second", 1],
      );
    });
  }

  it("keeps a grant revoked while its file does not parse", async () => {
    const files = (users) => workflow(ECHO, `access: { owner: pay, use: [${users}] }`);
    const { run, get, folder } = await serving(files("shop"));
    const ann = await jwt("ann", { teams: ["shop"] });
    folder.write("main.agent.yaml", files(""));
    await eventually(async () => assert.equal((await run({}, ann)).error?.code, "not_found"));
    folder.write("main.agent.yaml", files("").replace("steps:", "steps: ["));
    folder.write("other.agent.yaml", document("Deployment", "ghost", "version: 1"));
    await eventually(async () => assert.equal((await get("/v1/workflows")).refusals.length, 1));
    assert.equal((await run({}, ann)).error.code, "not_found");
  });

  it("guards knowledge and subflows", async () => {
    const { run } = await serving({
      "docs/a.md": "Refunds take a week.",
      "main.agent.yaml":
        workflow("- { id: find, kind: Search, search: { knowledge: docs, query: refunds } }") +
        document("Knowledge", "docs", "sources: [{ path: docs }]\naccess: { owner: pay }") +
        workflow("- { id: call, kind: Subflow, subflow: { workflow: inner } }", "", "outer") +
        workflow(ECHO, "access: { owner: pay }", "inner"),
    });
    for (const name of ["main", "outer"]) {
      assert.equal((await run({}, await jwt("bob"), name)).error.code, "resource_denied");
      assert.equal((await run({}, await jwt("ann", { teams: ["pay"] }), name)).status, "completed");
    }
  });

  it("passes on the caller's JWT or a user's own token, and stores neither in a trace", async () => {
    const shop = await kept(startServer(({ headers }) => ({ body: headers.authorization })));
    const connection = `type: http\nurl: ${shop.url}\nforward_token: true\nuser_tokens: { bob: "\${BOB}" }`;
    const { run, call } = await serving(
      workflow(FETCH()) + document("Connection", "shop", connection),
      {},
      { BOB: "bobs-own-value" },
    );
    const ann = await jwt("ann");
    for (const [token, sent] of [
      [ann, ann],
      [await jwt("bob"), "bobs-own-value"],
    ]) {
      const { run_id, output } = await run({}, token);
      assert.deepEqual(
        [shop.requests.at(-1).headers.authorization, output],
        [`Bearer ${sent}`, "Bearer [masked]"],
      );
      assert.ok(!(await call(`GET /v1/runs/${run_id}/trace`, TOKEN)).text.includes(sent));
    }
    assert.deepEqual([(await run()).error.code, shop.requests.length], ["resource_denied", 2]);
  });

  it("sends an MCP server the JWT of the run's user, also after another has approved", async () => {
    const server = await kept(
      startScripted({
        list: () => ({ tools: [tool("look", { readOnlyHint: true })] }),
        call: () => ({ content: [] }),
      }),
    );
    const steps = `
      - { id: review, kind: HumanInTheLoop, human: { message: Go? }, routes: { approved: look, rejected: END } }
      - { id: look, kind: MCP, mcp: { connection: tools, tool: look } }`;
    const { run, call } = await serving(
      workflow(steps) + document("Connection", "tools", `type: mcp\nurl: ${server.url}\nforward_token: true`),
    );
    const ann = await jwt("ann");
    const { approvals } = await run({}, ann);
    const { json } = await call(`POST /v1/approvals/${approvals[0].id}`, await everyScope("ada"), {
      decision: "approved",
    });
    assert.equal(json.status, "completed");
    assert.deepEqual(
      [...new Set(server.requests.map(({ headers }) => headers.authorization))],
      [`Bearer ${ann}`],
    );
  });
});
