/** The commands, on long runs and on projects that have been in use for a long time. */
import assert from "node:assert/strict";
import { parseVersion, sealed } from "../../language/versions/file.ts";
import { versionPath } from "../../language/versions/reference.ts";
import { Records } from "../../runner/store/records.ts";
import { loadSqlite, openSqlite, storePath } from "../../runner/store/sqlite.ts";
import { document, type Project, template, times, type Work, workflow } from "./project.ts";
import { rowsOf } from "./shapes.ts";
import { each, read, resources } from "./steps.ts";

const RUN = ["run", "main.agent.yaml", "--workflow", "main"];
const size = template("{{ previous.size }}", { id: "last" });
const ask = { kind: "HumanInTheLoop", human: { message: "Go on?" } };
const askFirst = { ...ask, routes: { approved: "last", rejected: "last" } };

/** Copies a table's first row. `changed` gives SQL for some columns, in which `n` counts the copies. */
function multiply({ root }: Project, table: string, copies: number, changed: Record<string, string>): void {
  const store = new (loadSqlite().DatabaseSync)(storePath(root));
  const columns = Object.keys(store.prepare(`SELECT * FROM ${table}`).get() ?? {}).filter(
    (name) => name !== "number",
  );
  store.exec(`WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT ${copies})
    INSERT INTO ${table} (${columns.join()}) SELECT ${columns.map((name) => changed[name] ?? name).join()}
    FROM up, (SELECT * FROM ${table} LIMIT 1)`);
  store.close();
}

/** Starts a run that asks, and takes it through every command that is about one run. */
async function followRun(project: Project, output: number): Promise<void> {
  const { run_id, approvals } = await project.json(RUN, "`run`");
  assert.equal((await project.json(["resume", run_id], "`resume`")).status, "waiting");
  assert.equal(await project.print(["approve", approvals[0]?.id ?? ""], "`approve`"), String(output));
  assert.match(await project.print(["trace", run_id], "`trace`"), /■ completed/);
  assert.equal((await project.json(["fork", run_id, "--from", "last"], "`fork`")).output, output);
}

async function withManyRuns(project: Project, runs: number): Promise<void> {
  project.write("agentgraph.yaml", document("Project", "bench", { keep_runs: 1_000_000 }));
  project.write("main.agent.yaml", workflow([template("one")]));
  await project.json(RUN);
  multiply(project, "runs", runs, { id: "'copy' || n" });
  multiply(project, "journal", runs, { run_id: "'copy' || n" });
  project.write("main.agent.yaml", workflow([template("one"), askFirst, size]));
  await followRun(project, 3);
  assert.equal((await project.json<unknown[]>(["runs"], "`runs`")).length, 50);
}

async function withManyQuestions(project: Project, count: number): Promise<void> {
  const asking = each([{ ...ask, routes: { approved: "END", rejected: "END" } }], { concurrency: count });
  project.write("items.json", JSON.stringify(times(count, Number)));
  project.write("main.agent.yaml", workflow([read("items.json"), asking]));
  const { run_id, approvals } = await project.json(RUN, "`run`");
  assert.equal(
    (await project.json(["reject", approvals[0]?.id ?? ""], "`reject`")).approvals.length,
    count - 1,
  );
  assert.equal((await project.json(["cancel", run_id], "`cancel`")).status, "cancelled");
}

async function withPausedAgent(project: Project, turns: number): Promise<void> {
  const agent = {
    steering: "Work.",
    prompt: `{{ input }} ${turns + 1}`,
    max_iterations: 1000,
    tools: [{ ref: "s1" }],
  };
  const steps = [
    { kind: "AutonomousAgent", agent, routes: { aborted: "END" } },
    template("seen", { description: "Looks." }),
  ];
  const rules = [turns, turns + 1].map((gte) => ({ when: "iteration_reached", gte }));
  const text = workflow(steps).replace("  steps:", `  supervisor: ${JSON.stringify({ rules })}\n$&`);
  project.write("main.agent.yaml", text + resources(project));
  const { run_id } = await project.json(RUN);
  assert.match(await project.print(["pause", run_id], "`pause`"), /will hear/);
  assert.equal((await project.json(["steer", run_id, "Hurry."], "`steer`")).status, "waiting");
  const { steps: visits } = await project.json(["abort", run_id], "`abort`");
  assert.deepEqual([visits[0]?.signal, visits.length], ["aborted", turns + 2]);
}

async function withLongChat(project: Project, turns: number): Promise<void> {
  const agent = { prompt: "{{ input }}", memory: { turns: 100 } };
  const text = workflow([{ kind: "Agent", agent }, template(["{{ previous }}", "{{ history.size }}"])]);
  project.write("main.agent.yaml", text + resources(project));
  const turn = ["--session", "long", "--input", "word ".repeat(100)];
  await project.json([...RUN, ...turn]);
  multiply(project, "turns", turns, {});
  await project.expect(["201", 2000], text + resources(project), ...turn);
}

async function withMuchData(project: Project, count: number): Promise<void> {
  project.write("main.agent.yaml", workflow([{ kind: "KV", kv: { operation: "set", key: "a", value: 1 } }]));
  await project.json(RUN);
  multiply(project, "key_values", count, { key: "'k' || n || '.'" });
  const store = await openSqlite(project.root);
  await store.transaction(async (queries) => {
    for (let n = 0; n < count; n++) await new Records(queries, "rows").insert({ n, state: "open" });
  });
  await store.close();
  const over = times(200, (index) => index + 1);
  const table = (settings: object): object => ({ kind: "ModelOp", record: { model: "rows", ...settings } });
  const lookUps: Record<string, object[]> = {
    "200 lists of KV by prefix": [
      { kind: "KV", kv: { operation: "list", prefix: "k{{ item }}." } },
      template("{{ previous.size }}"),
    ],
    "200 reads of a table": [
      table({ operation: "read", record_id: "{{ item }}" }),
      template("{{ previous.n | divided_by: item }}"),
    ],
    "200 lists of a table by a common value": [
      table({ operation: "list", filters: { state: "open" }, limit: 1 }),
      template("{{ previous.size }}"),
    ],
  };
  for (const [label, steps] of Object.entries(lookUps)) {
    project.write("main.agent.yaml", workflow([each(steps, { over })]) + resources(project));
    assert.deepEqual(
      (await project.json(RUN, label)).output,
      times(200, () => 1),
    );
  }
}

async function withManyVersions(project: Project, count: number): Promise<void> {
  const define = (word: string): void =>
    project.write("main.agent.yaml", workflow(times(20, () => template(word))));
  define("old");
  await project.json(["publish", "main.agent.yaml"]);
  const ref = { name: "main", version: 1 };
  const first = parseVersion(project.read(versionPath(ref)), ref);
  for (let version = 2; version <= count; version++)
    project.write(versionPath({ ...ref, version }), sealed({ ...first, version }));
  define("new");
  const versionOf = async (label: string, ...args: string[]): Promise<number> =>
    (await project.json<{ version: number }>(args, label)).version;
  assert.equal(await versionOf("`publish`", "publish", "main.agent.yaml"), count + 1);
  assert.equal((await project.print(["versions"], "`versions`")).split("\n").length, count + 1);
  assert.match(await project.print(["diff", "main@1"], "`diff`"), /^\+.*new/m);
  await project.json(["deploy", "main@1"]);
  assert.equal(await versionOf("`deploy`", "deploy", "main@2"), 2);
  assert.equal(await versionOf("`rollback`", "rollback", "main"), 1);
}

async function withManyCases(project: Project, count: number): Promise<void> {
  const cases = times(count, (index) => ({
    id: `c${index}`,
    input: `${index}`,
    expected: { equals: `${index}` },
  }));
  project.write(
    "main.agent.yaml",
    workflow([template("{{ input }}")]) + document("Tests", "all", { workflow: "main", cases }),
  );
  const [{ id, passed }] = await project.json<[{ id: string; passed: number }]>(["evaluate"], "`evaluate`");
  assert.equal(passed, count);
  assert.equal((await project.json<{ cases: [] }>(["evaluations", id], "`evaluations`")).cases.length, count);
  assert.deepEqual((await project.json<{ regressed: [] }>(["compare", id, id], "`compare`")).regressed, []);
  assert.match(await project.print(["review", id, "--verdict", "approved"], "`review`"), /approved/i);
}

/** A graph to import has at most 100 nodes. */
async function withLargeSources(project: Project, count: number): Promise<void> {
  const ids = ["input", ...times(count / 10 - 2, (index) => `p${index}`), "output"];
  const nodes = ids.map((id) => ({
    id,
    name: id,
    kind: /^p\d/.test(id) ? "prompt" : id,
    config: { template: "Hi" },
  }));
  const edges = ids.slice(1).map((to, index) => ({ from: ids[index], to }));
  project.write("graph.json", JSON.stringify({ schema_version: 2, name: "Main", nodes, edges }));
  assert.match(await project.print(["import", "graph.json", "--out", "out"], "`import`"), /with 0 errors/);
  project.write(
    "out/tools.agent.yaml",
    document("Connection", "tools", { type: "mcp", url: `${project.url}/mcp?tools=${count}` }),
  );
  const { abilities } = await project.json<{ abilities: [] }>(["connection", "tools"], "`connection`");
  assert.equal(abilities.length, count);
  for (const index of times(count, Number)) project.write(`notes/${index}.md`, `Note ${index}`);
  project.write("notes.agent.yaml", document("Knowledge", "notes", { sources: [{ path: "notes" }] }));
  assert.match(
    await project.print(["index", "notes.agent.yaml"], "`index`"),
    new RegExp(`${count} documents`),
  );
  assert.match(await project.print(["init"], "`init`"), /^Wrote/);
}

export const COMMANDS: Work[] = [
  {
    name: "A run of # items",
    size: 10_000,
    run(project, count) {
      project.write("items.json", JSON.stringify(times(count, Number)));
      project.write(
        "main.agent.yaml",
        workflow([read("items.json"), each([template("{{ item }}")]), askFirst, size]),
      );
      return followRun(project, count);
    },
  },
  {
    name: "A run that passed # MB along 20 steps",
    size: 10,
    run(project, megabytes) {
      const rows = rowsOf(megabytes);
      project.write("rows.json", JSON.stringify(rows));
      project.write(
        "main.agent.yaml",
        workflow([read("rows.json"), ...times(20, () => template("{{ previous }}")), askFirst, size]),
      );
      return followRun(project, rows.length);
    },
  },
  { name: "A store of # runs", size: 100_000, run: withManyRuns },
  { name: "# open HumanInTheLoop steps", size: 1000, run: withManyQuestions },
  { name: "An agent paused after # turns", size: 200, run: withPausedAgent },
  { name: "A turn of a chat that has had #", size: 20_000, run: withLongChat },
  { name: "# keys and records", size: 50_000, run: withMuchData },
  { name: "# versions", size: 2000, run: withManyVersions },
  { name: "# test cases", size: 2000, run: withManyCases },
  { name: "# tools or files, and a tenth as many nodes", size: 1000, run: withLargeSources },
];
