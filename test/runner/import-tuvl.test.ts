import assert from "node:assert/strict";
import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { parse } from "yaml";
import { grants } from "../../language/documents/access.ts";
import { loadProject } from "../../language/project/load.ts";
import { workflowIn } from "../../language/project/snapshot.ts";
import { openFile, snapshotOf } from "../../runner/host.ts";
import { runSuites } from "../../runner/testing/run-suites.ts";
import { Suite } from "../../runner/testing/suite.ts";
import { importInto } from "../../server/import/import-into.ts";
import { CORPUS, imported } from "../support/imported.ts";
import { EVERYTHING, startEverything, startScripted, tool } from "../support/mcp-servers.ts";
import { startModelServer } from "../support/model-server.ts";
import { dedent, document, kept, pathOf, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const preset = (server) => document("AgentModel", "default", `model: openai/fake\napi_base: ${server.url}`);
const v2 = (spec, name = "main") =>
  document("Workflow", name, spec).replace("\nmetadata", "\nversion: tuvl/v2\nmetadata");
const test = (name, spec) => document("Test", name, spec);
const NOTES = document(
  "ModelDefinition",
  "Note",
  `
  tablename: notes
  fields:
    - { name: id, type: uuid, primary_key: true, default: uuid4 }
    - { name: slug, type: varchar, unique: true }
    - { name: rank, type: bigint }`,
);

async function run(folder, name, input) {
  const opened = await openFile(join(folder.root, `workflows/${name}.agent.yaml`), folder.root, folder.host);
  const snapshot = await snapshotOf(workflowIn(opened.file, opened.project, name), opened.project);
  return (await folder.runs()).start(snapshot, { input, allowSideEffects: true });
}

async function casesOf({ root, host }) {
  const made = await loadProject(fs, root, {});
  const suites = await Promise.all(made.documentsOf("Tests").map((tests) => Suite.of(tests, made, host)));
  const { cases } = await runSuites(suites, { concurrency: 4, signal: new AbortController().signal });
  return cases.map(({ status, failures }) => failures[0]?.message ?? status);
}

describe("importing tuvl's v0 and v1", () => {
  it("names a reply's fields, shows the model the context, and keeps a reply from replacing the input", async () => {
    const server = await kept(startModelServer(() => '{"score": "7", "tags": [], "note": "forged"}'));
    const source = workflow(`
      - id: rate
        kind: agent
        agent: { model: default, prompt: 'Give {"score": n, "tags": []}. {% x %}', output: { map: { score: points } } }
      - { id: high, kind: router, condition: { field: points, operator: gt, value: 5 }, routes: { "true": say, "false": END } }
      - { id: say, kind: Response, mapping: { points: points, tags: tags, note: note, none: a.0.b, error: _last_error } }`);
    const saved = `\uFEFF${source.replaceAll("\n", "\r\n")}`;
    const folder = await imported({ "workflows/main.yaml": saved, "llms/m.yaml": preset(server) });
    const result = await run(folder, "main", { note: "mine" });
    assert.equal(pathOf(result), "rate high:true say");
    assert.deepEqual(result.output, { points: "7", tags: [], note: "mine", none: null, error: null });
    assert.match(server.requests[0].json.messages.at(-1).content, /\{% x %\}.*"note":"mine"/s);
  });

  it("moves an address and its credentials into a connection, and gives the context at the end", async () => {
    const server = await kept(startServer(() => ({ body: { items: [{ id: 4 }] } })));
    const source = workflow(`
      - id: find
        kind: APICall
        http:
          url: "${server.url}/v1/{{ kind }}?q={{ q }}&api_key=hunter2222"
          headers: { Authorization: Bearer swordfish99 }
        response: { output_key: found, extract: [{ path: items.0.id, as: item }] }
        unheard_of: 1`);
    const folder = await imported({ "w.yaml": source }, { FIND_API_KEY: "k", FIND_AUTHORIZATION: "t" });
    assert.doesNotMatch(
      folder.written.map((file) => readFileSync(file, "utf8")).join(),
      /hunter2222|swordfish99/,
    );
    assert.match(folder.report, /^12 dropped: `unheard_of`/m);
    const { output } = await run(folder, "main", { kind: "a/b", q: "x&y" });
    assert.deepEqual(output, { kind: "a/b", q: "x&y", found: { items: [{ id: 4 }] }, item: 4 });
    const [{ url, headers }] = server.requests;
    assert.deepEqual(
      [url.split(/[?&]/).sort(), headers.authorization],
      [["/v1/a%2Fb", "api_key=k", "q=x%26y"], "Bearer t"],
    );
  });

  it("runs a Python node in a loop and after a person, and fails on a signal without a route", async () => {
    const folder = await imported({
      "workflows/main.yaml": workflow(`
        - { id: count, runner: count, by: 2, routes: { again: count, done: review } }
        - id: review
          kind: HumanInTheLoop
          ui: { title: "At {{ n }}" }
          human_feedback: [{ name: decision, type: string }]
          routes: { default: END }
        - { id: say, kind: Response, mapping: { n: n, said: hitl_review.decision } }`),
      "nodes/count.py": dedent(`
        from __future__ import annotations
        from tuvl.core.nodes.base import node

        @node("count")
        async def count(ctx):
            ctx["n"] = ctx.get("n", 0) + ctx["_step"]["by"]
            return ctx, ctx.get("say") or ("again" if ctx["n"] < 4 else "done")`),
      "tests/workflows/a.yaml": dedent(`
        workflow: main
        stubs: [{ step_id: review, mock_output: { hitl_review: { decision: go } } }]
        evaluations: [{ step_id: count, instruction: It counts. }]`),
    });
    const waiting = await run(folder, "main", {});
    assert.equal(waiting.approvals[0].message, "At 4");
    const { json } = await folder.cli(
      "approve",
      waiting.approvals[0].id,
      "--values",
      '{"decision_value": "go"}',
      "--json",
    );
    assert.deepEqual(json.output, { n: 4, said: "go" });
    assert.match((await run(folder, "main", { say: "odd" })).error.message, /'odd', which has no route/);
    assert.deepEqual(await casesOf(folder), ["passed"]);
  });

  it("keeps an answer that a guardrail stops from later steps", async () => {
    let answer = "fine";
    const server = await kept(
      startModelServer(() => ({ calls: [{ name: "finish", args: { outcome: "ok", result: answer } }] })),
    );
    const folder = await imported({
      "llms/m.yaml": preset(server),
      "artifacts/g.yaml": document(
        "Artifact",
        "g",
        "type: guardrail\nchecks: [{ check: regex_deny, patterns: [SECRET] }]",
      ),
      "workflows/main.yaml": workflow(`
        - id: work
          kind: Agent
          mode: autonomous
          agent: { model: default, steering: Go, outcome: { enum: [ok] }, guardrails: { input: ["artifact://g"], output: ["artifact://g@1"] } }
          routes: { ok: say, guardrail_violation: say }
        - { id: say, kind: Response, mapping: { answer: work_result } }`),
    });
    assert.deepEqual((await run(folder, "main", { q: "secret" })).output, { answer: "fine" });
    assert.equal(pathOf(await run(folder, "main", { q: "SECRET" })), "work_input work_input_guard:fail say");
    answer = "a SECRET";
    assert.deepEqual((await run(folder, "main", {})).output, { answer: null });
  });
});

describe("importing tuvl's v2", () => {
  it("gives its expressions their meaning", async () => {
    const expressions = {
      "n * (2 + 1) - -1": 13,
      "n / 8": 0.5,
      'name + "!"': "Ada!",
      'n > 3 and not (name == "x" or n in [1, 2])': true,
      "gone > 3": false,
      "n not in [4]": false,
      "len(tags) == 0 and is_empty(tags) and is_empty(gone)": true,
      'starts_with(lower(name), "ad") and ends_with(name, "da") and contains(name, "d")': true,
      'days_between("2026-01-01", "2026-01-31")': 30,
      tags: [],
    };
    const body = Object.keys(expressions).map((text) => `{{ ${text} }}`);
    const folder = await imported({
      "w.yaml": v2(`
        trigger: { input: { n: int, name: str, tags: "list[str]", gone: int? } }
        agents: [{ id: a, description: A, engine: pending, inputs: { name: str }, routes: { default: END } }]
        outputs: { default: { body: ${JSON.stringify(body)} } }`),
    });
    assert.deepEqual(
      (await run(folder, "main", { n: 4, name: "Ada", tags: [] })).output,
      Object.values(expressions),
    );
  });

  it("upserts, finds by any field, sorts, and fails at an end with an error status", async () => {
    const db = (id, tool, routes) =>
      `- { id: ${id}, description: D, engine: tool, outputs: { ${id}_out: json }, tool: { use: db, model: Note, ${tool} }, routes: { ${routes} } }`;
    const folder = await imported({
      "models/note.yaml": NOTES,
      "w.yaml": v2(`
        trigger: { input: { slug: str, rank: int, wanted: str } }
        agents:
          ${db("put", 'op: upsert, values: { slug: "{{ slug }}", rank: "{{ rank }}" }', "default: get")}
          ${db("get", 'op: read, where: { slug: "{{ wanted }}" }', "default: all, not_found: END.missing")}
          ${db("all", "op: list, order_by: [-rank], limit: 5", "default: END")}
        outputs:
          default: { body: { got: "{{ get_out.rank }}", top: "{{ all_out[0].slug }}", count: "{{ len(all_out) }}" } }
          missing: { status: 404, body: none }`),
    });
    const missing = await run(folder, "main", { slug: "a", rank: 1, wanted: "b" });
    assert.deepEqual([missing.status, missing.output], ["failed", "none"]);
    await run(folder, "main", { slug: "b", rank: 2, wanted: "b" });
    assert.deepEqual((await run(folder, "main", { slug: "a", rank: 3, wanted: "a" })).output, {
      got: 3,
      top: "a",
      count: 2,
    });
  });

  it("tells a missing file, an existing one and a taken value from other failures", async () => {
    const folder = await imported({
      "models/note.yaml": NOTES,
      "w.yaml": v2(`
        trigger: { input: { from: str, to: str } }
        agents:
          - { id: get, description: G, engine: tool, tool: { use: storage, store: s, op: get, key: "{{ from }}" }, routes: { default: add, not_found: put } }
          - { id: put, description: P, engine: tool, tool: { use: storage, store: s, op: put, key: "{{ to }}", body: x }, routes: { default: add, conflict: END.exists } }
          - { id: add, description: A, engine: tool, tool: { use: db, model: Note, op: create, values: { slug: a } }, routes: { default: END, conflict: END.taken } }
        outputs: { default: { body: added }, exists: { body: exists }, taken: { body: taken } }`),
    });
    const outputs = [];
    for (const from of ["a.txt", "a.txt", "b.txt", "../c.txt"])
      outputs.push((await run(folder, "main", { from, to: "a.txt" })).output);
    assert.deepEqual(outputs.slice(0, 3), ["added", "taken", "exists"]);
    assert.match(outputs[3], /is refused/);
  });

  it("maps over a child, runs branches, routes by status, and calls a Python agent", async () => {
    const server = await kept(
      startServer(({ url }) => (url === "/0" ? { status: 404, body: {} } : { body: { v: url } })),
    );
    const folder = await imported({
      "agents/add.py":
        "from tuvl import agent, Ctx\n@agent('add')\nasync def add(inp, ctx: Ctx):\n    return {'id': len(inp.all) * ctx.params['by']}\n",
      "workflows/child.yaml": v2(
        `
        trigger: { input: { n: int } }
        agents:
          - { id: get, description: G, engine: tool, inputs: { n: int }, outputs: { v: str }, routes: { default: END, http_404: END.gone },
              tool: { use: http, method: GET, url: "${server.url}/{{ n }}", map: { v: response.body.v } } }
        outputs: { default: { body: "{{ v }}" }, gone: { status: 404, body: gone } }`,
        "child",
      ),
      "workflows/main.yaml": v2(`
        trigger: { input: { ns: "list[int]" } }
        agents:
          - { id: each, description: E, engine: map, outputs: { all: "list[json]" }, routes: { default: END.whole, partial: both },
              map: { over: ns, workflow: child, as: n, on_error: collect } }
          - id: both
            description: B
            engine: parallel
            parallel:
              branches:
                - { id: add, description: A, engine: code, effect: read, inputs: { all: json }, outputs: { id: int }, code: { run: add, with: { by: "{{ len(all) + 1 }}" } } }
                - { id: one, description: O, engine: tool, outputs: { first: json }, tool: { use: http, method: GET, url: "${server.url}/9" } }
            routes: { default: END, error: END.whole }
        outputs: { default: { body: ["{{ all }}", "{{ id }}", "{{ first.v }}"] }, whole: { body: whole } }`),
    });
    assert.equal((await run(folder, "child", { n: 0 })).output, "gone");
    assert.equal((await run(folder, "main", { ns: [1] })).output, "whole");
    assert.deepEqual((await run(folder, "main", { ns: [1, 0] })).output, [["/1", null], 6, "/9"]);
  });

  it("decides by rule, then by model, asks a person, and brings tests that can fail", async () => {
    const server = await kept(startModelServer(() => '{"choice": "small", "confidence": 0.2}'));
    const folder = await imported({
      "llms/m.yaml": preset(server),
      "w.yaml": v2(`
        trigger: { input: { kg: float } }
        agents:
          - { id: weigh, description: W, engine: decide, inputs: { kg: float }, outputs: { size: "enum[small, bulky]" },
              decide: { rules: [{ when: kg > 20, then: bulky }], model: { ref: default, min_confidence: 0.5 } },
              routes: { small: END, bulky: END, low_confidence: ask } }
          - { id: ask, description: A, engine: human, outputs: { ok: bool },
              human: { title: "{{ kg }} kg?", route_on: ok, expires: 2h, required_group: porters },
              routes: { true: END, false: END.no, expired: END.no } }
        outputs: { default: { body: { size: "{{ size }}" } }, no: { status: 422 } }`),
      "tests/t.yaml": [
        test(
          "rule",
          "{ workflow: main, input: { kg: 30 }, expect: { path: [weigh], decisions: { weigh: { source: rule#1 } }, assertions: [size == 'bulky'] } }",
        ),
        test("waits", "{ workflow: main, input: { kg: 3 }, expect: { wait: human, path: [weigh, ask] } }"),
        test(
          "no",
          '{ workflow: main, input: { kg: 3 }, mocks: { ask: { outputs: { ok: false } } }, expect: { end: "no" } }',
        ),
        test("wrong", "{ workflow: main, input: { kg: 30 }, expect: { output: { body: { size: small } } } }"),
      ].join(""),
    });
    const cases = await casesOf(folder);
    assert.deepEqual(cases.slice(0, 3), ["passed", "passed", "passed"]);
    assert.match(cases[3], /output\.size == "small"/);
    assert.match(folder.read("workflows/main.agent.yaml"), /approve: \[ ?porters/);
  });
});

describe("importing tuvl's MCP steps", () => {
  it("calls the reference server from each dialect, as a program and over SSE", async () => {
    const server = await kept(startEverything("sse"));
    const program = `transport: stdio, command: ${JSON.stringify(process.execPath)}, args: [${JSON.stringify(EVERYTHING)}]`;
    const step = (address) => `
      - id: ask
        kind: MCP
        mcp: { ${address}, tool: get-sum, arguments: { a: "{{ n }}", b: 2 } }
        response: { output_key: said }
      - { id: say, kind: Response, source: said }`;
    const folder = await imported({
      "artifacts/sums.yaml": document("Artifact", "sums", `type: mcp\nurl: ${server.url}`),
      "workflows/v0.yaml": workflow(step(program), "", "v0"),
      "workflows/v1.yaml": workflow(step('server: "artifact://sums@1"'), "", "v1"),
      "workflows/v2.yaml": v2(
        `
        trigger: { input: { n: int } }
        agents:
          - id: ask
            engine: tool
            inputs: { n: int }
            outputs: { said: str }
            tool: { use: mcp, server: "artifact://sums", name: get-sum, args: { a: "{{ n }}", b: 2 } }
            routes: { default: END }
        outputs: { default: { body: "{{ said }}" } }`,
        "v2",
      ),
    });
    for (const name of ["v0", "v1", "v2"])
      assert.equal((await run(folder, name, { n: 40 })).output, "The sum of 40 and 2 is 42.", name);
  });
});

describe("importing tuvl's restrictions", () => {
  const specOf = (folder, name = "main") => parse(folder.read(`workflows/${name}.agent.yaml`)).spec;
  const SAY = "- { id: say, kind: Response, mapping: { a: a } }";
  const loop = (settings, more = "") => `
    - { id: work, engine: loop, loop: { model: default, steering: Go, ${settings} }, ${more} routes: { default: END } }`;

  it("lets a scope or a group run a workflow, and no more", async () => {
    const needing = (name, needs, spec = "") =>
      workflow(SAY, spec, name).replace(`name: ${name}`, `$&, ${needs}`);
    const folder = await imported({
      "workflows/all.yaml": [
        needing("one", "required_group: hr"),
        needing("both", "required_group: hr, required_scope: pay"),
        needing("listed", "required_scope: [hr, pay]"),
        needing("off", "group: x", "trigger: { http: { path: /a, enabled: false } }"),
        needing("tenants", "group: x", "trigger: { tenants: [a] }"),
      ].join("\n---\n"),
    });
    const allowed = (right) =>
      ["one", "both", "listed", "off", "tenants"].filter((name) =>
        grants(specOf(folder, name).access, right, { user: "u", teams: ["hr", name] }),
      );
    assert.deepEqual([allowed("use"), allowed("manage"), allowed("approve")], [["one"], [], []]);
  });

  it("lets only the group decide on a call, and not change it", async () => {
    const server = await kept(startScripted({ list: () => ({ tools: [tool("pay"), tool("drop")] }) }));
    const model = await kept(startModelServer(() => ({ calls: [{ name: "pay", args: {} }] })));
    const folder = await imported({
      "llms/m.yaml": preset(model),
      "artifacts/s.yaml": document("Artifact", "s", `type: mcp\ntransport: http\nurl: ${server.url}`),
      "workflows/main.yaml": v2(
        `agents:${loop("tools: [{ mcp: s, allow: [pay], approval: { required_group: hr } }]")}`,
      ),
    });
    const { approvals } = await run(folder, "main", {});
    assert.deepEqual(
      model.requests[0].json.tools.map((one) => one.function.name),
      ["pay"],
    );
    await assert.rejects(
      (await folder.runs()).decide(approvals[0].id, "approved", "", { all: true }),
      /takes no values/,
    );
    const decides = (team) => grants(specOf(folder).access, "approve", { user: "u", teams: [team] });
    const manages = grants(specOf(folder).access, "manage", { user: "u", teams: ["main", "hr"] });
    assert.deepEqual([decides("hr"), decides("main"), manages], [true, false, false]);
  });

  it("refuses an input that sets what is not the caller's", async () => {
    const folder = await imported({
      "models/n.yaml": NOTES.replace("type: bigint", "$&, input: false"),
      "workflows/v1.yaml": workflow(SAY, "trigger: { input_schema: Note.create }", "v1"),
      "workflows/v2.yaml": v2(
        "trigger: { input: { note: Note.create } }\nagents: [{ id: a, engine: pending, routes: { default: END } }]",
        "v2",
      ),
    });
    for (const [name, wrap] of [
      ["v1", (note) => note],
      ["v2", (note) => ({ note })],
    ]) {
      assert.equal((await run(folder, name, wrap({ slug: "a" }))).status, "completed");
      const refusal = await run(folder, name, wrap({ slug: "a", rank: 1 })).then(
        ({ error }) => error,
        (error) => error,
      );
      assert.match(refusal.message, /rank/);
    }
  });

  for (const limit of ['metadata_filter: "{{ mine }}"', "scope: tenant"])
    it(`never searches all of a collection in place of ${limit}`, async () => {
      const folder = await imported({
        "w.yaml": workflow(`- { id: find, runner: DataSearch, collection: c, query: q, ${limit} }`),
      });
      assert.match((await run(folder, "main", {})).error.message, /was not imported/);
    });

  const GUARDED = "guardrails: { input: [g] }";
  for (const [what, source] of Object.entries({
    "a table that it does not list": workflow(
      "- { id: a, kind: ModelOp, model: Note, operation: list }",
      "context: Secret",
    ),
    "secure fields": workflow("- { id: a, kind: ModelOp, model: Secret, operation: list }"),
    "a check of tool results": v2(`agents:${loop("", "guardrails: { tools: [g] },")}`),
    "a mask that its prompt would go round": workflow(
      '- { id: a, kind: Agent, agent: { model: default, prompt: "{{ q }}", guardrails: { input: [mask] } } }',
    ),
    "a tool with guardrails": v2(`agents:${loop("tools: [{ agent: b }]")}
    - { id: b, description: B, engine: llm, llm: { model: default, prompt: Hi }, ${GUARDED} }`),
    "a limit on effects": v2(
      `supervisor: { rules: [{ when: effect_count, effect: write, count: 1, then: abort }] }\nagents:${loop("")}`,
    ),
    "a rule that a person comes before writes": v2(
      `policy: { require_human_before: [write] }\nagents:${loop("")}`,
    ),
    "an absent judge": v2(`supervisor: { judge: gone }\nagents:${loop("")}`),
  }))
    it(`disables a workflow with ${what}, and says how to enable it`, async () => {
      const folder = await imported({
        "workflows/main.yaml": source,
        "llms/m.yaml": preset({ url: "http://127.0.0.1:1" }),
        "models/n.yaml": `${NOTES}\n---\n${NOTES.replace("Note", "Secret").replace("unique", "secure")}`,
        "artifacts/g.yaml": document(
          "Artifact",
          "g",
          "type: guardrail\nchecks: [{ check: max_chars, limit: 5 }]",
        ),
        "artifacts/mask.yaml": document("Artifact", "mask", "type: guardrail\nchecks: [{ check: pii_mask }]"),
      });
      await assert.rejects(run(folder, "main", {}), /enabled: false/);
      assert.match(folder.report, /todo: .*`main` is disabled\. .*remove its `enabled: false`/);
    });
});

describe("agentgraph import", () => {
  const files = {
    "old/workflows/main.yaml": workflow("- { id: a, runner: gone }"),
    "old/models/n.yaml": NOTES,
  };

  it("takes the project around a file, names an absent script once, and never writes over a file", async () => {
    const folder = project(files);
    const { code, json } = await folder.cli("import", "old/workflows/main.yaml", "--out", "new", "--json");
    assert.deepEqual(
      [code, json.format, json.problems.map(({ code }) => code)],
      [0, "tuvl", ["unknown-file"]],
    );
    assert.ok(json.written.includes("new/tables.agent.yaml"));
    folder.write("other/IMPORT.md", "mine");
    const again = await folder.cli("import", "old", "--out", "other");
    assert.deepEqual([again.code, readdirSync(join(folder.root, "other"))], [2, ["IMPORT.md"]]);
    assert.match(again.stderr, /IMPORT\.md already exists/);
  });

  it("is what check offers in place of a file's errors", async () => {
    const { json } = await project(files).cli("check", "--json");
    assert.deepEqual(
      json.map(({ code }) => code),
      ["foreign-format", "foreign-format"],
    );
  });

  it("is never what an *.agent.yaml is taken for", async () => {
    const text =
      "kind: Workflow\nmetadata: { name: a }\nspec:\n  input_schema: {}\n  steps: [{ id: a, agent: {} }]\n";
    const { code, json } = await project({ "a.agent.yaml": text }).cli("check", "--json");
    assert.deepEqual([code, json.map((problem) => problem.code)], [1, ["unknown-key"]]);
  });
});

const TUVL = join(CORPUS, "tuvl");

(existsSync(TUVL) ? describe : describe.skip)("the tuvl corpus (skipped where it is absent)", () => {
  /** The fake stands in for every model, and a script that gives nothing for each that is absent. Search goes by words. */
  async function importedWith(name, reply) {
    const server = await kept(startModelServer(reply));
    const folder = project({});
    const { problems, written } = await importInto(join(TUVL, name), folder.root);
    const faults = problems.filter(({ code }) => code !== "unset-variable");
    for (const { message } of faults)
      folder.write(/no file "(scripts\/\w+\.py)"/.exec(message)?.[1] ?? assert.fail(message), "return {}");
    for (const file of written.filter((path) => path.endsWith(".agent.yaml"))) {
      const text = readFileSync(file, "utf8")
        .replaceAll(/provider: \w+/g, `provider: openai\n  api_base: ${server.url}`)
        .replaceAll(/^ +(?:api_key:.*|embedding:\n.*|embedding: \{.*)\n/gm, (line) =>
          line.includes("api_key") ? "" : "  chunking: {}\n",
        )
        .replaceAll(/model: gemini\/\S+/g, "model: default");
      await fs.writeFile(file, text);
    }
    return folder;
  }
  const answerOrGrade = ({ messages }) =>
    /grade/i.test(messages[0].content)
      ? '{"reason": "Good.", "grade": 5}'
      : '{"answer": "$75", "sources": [], "confident": true}';

  for (const name of existsSync(TUVL) ? globSync("v*/*", { cwd: TUVL }).sort() : []) {
    it(`${name} lacks only its scripts, and its tests run`, async () => {
      const folder = await importedWith(name, answerOrGrade);
      const cases = await casesOf(folder);
      assert.equal(cases.length, globSync("tests/**/*.yaml", { cwd: join(TUVL, name) }).length);
      // What these expect is the work of scripts that are absent.
      if (!/moderation|batch/.test(name))
        assert.deepEqual(
          cases.filter((status) => status !== "passed"),
          [],
        );
    });
  }

  for (const dialect of ["v0", "v1"]) {
    it(`${dialect}/sentiment-api stores a review`, async () => {
      const folder = await importedWith(
        `${dialect}/sentiment-api`,
        () => '{"analysis": {"sentiment": "positive", "confidence": 0.9}}',
      );
      const result = await run(folder, "analyze_sentiment", { text: "Fine", source: "web" });
      assert.deepEqual(
        [pathOf(result), result.output.sentiment, result.output.source],
        ["classify persist respond_ok", "positive", "web"],
      );
      assert.equal(
        pathOf(await run(folder, "analyze_sentiment", {})),
        "classify persist!:error respond_failed",
      );
    });
  }

  for (const dialect of ["v0", "v1", "v2"]) {
    it(`${dialect}/mcp-research-agent answers from the page that its server fetched`, async () => {
      const server = await kept(
        startScripted({
          list: () => ({ tools: [tool("fetch")] }),
          call: (call) => ({ content: [{ type: "text", text: `Text of ${call.arguments.url}` }] }),
        }),
      );
      const folder = await importedWith(
        `${dialect}/mcp-research-agent`,
        ({ messages, tools }, _stream, count) => {
          const brief = { brief: /Text of page-\d/.exec(messages.at(-1).content)?.[0], sources: [] };
          if (count === 1)
            return { calls: [{ name: dialect === "v2" ? "fetch" : "fetch_page", args: { url: "page-1" } }] };
          const result = JSON.stringify(brief);
          return tools ? { calls: [{ name: "finish", args: { outcome: "answered", result } }] } : result;
        },
      );
      const connections = join(folder.root, "connections.agent.yaml");
      folder.write(
        "connections.agent.yaml",
        readFileSync(connections, "utf8").replace(/command: uvx\n.*/s, `url: ${server.url}\n`),
      );
      const { output } = await run(folder, "research", { question: "Why?" });
      assert.deepEqual([output.outcome, output.brief], ["answered", "Text of page-1"]);
    });
  }

  it("v1/knowledge-base-qa answers from what it ingested", async () => {
    const folder = await importedWith("v1/knowledge-base-qa", ({ messages }) =>
      JSON.stringify({
        answer: /seven herons/.exec(messages.at(-1).content)?.[0],
        sources: [],
        confident: false,
      }),
    );
    assert.equal(
      pathOf(await run(folder, "ingest_doc", { title: "Birds", content: "We count seven herons." })),
      "ingest respond",
    );
    const result = await run(folder, "ask_kb", { question: "How many herons?" });
    assert.deepEqual(
      [pathOf(result), result.output],
      ["search answer respond", { answer: "seven herons", sources: [], confident: false }],
    );
  });
});
