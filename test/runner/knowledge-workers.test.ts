import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Runs } from "../../runner/runs.ts";
import { openPostgresql } from "../../runner/store/postgresql.ts";
import { Store } from "../../runner/store/store.ts";
import { DOCS, embeddingServer, hybrid, knowledge, library, SEARCH } from "../support/knowledge.ts";
import { newDatabase, query } from "../support/postgresql.ts";
import { kept, project, workflow } from "../support/project.ts";
import { processOn, serving, TOKEN } from "../support/service.ts";

const ADD = workflow(
  '- { id: add, kind: Ingest, ingest: { knowledge: kb, source: "{{ name }}", text: "{{ text }}" } }',
  "",
  "add",
);
const FILES = { "docs/a.md": "Each parcel is tracked.", "docs/b.md": "A refund takes a week." };

describe("knowledge on several workers", () => {
  /** Each has a copy of the project and indexes of its own, and shares only the database. */
  async function worker(url, resources = knowledge(DOCS), files = FILES) {
    const folder = library({ ...files, "main.agent.yaml": workflow(SEARCH) + ADD }, resources);
    const runs = await kept(new Runs(folder.root, await Store.open(await openPostgresql(url)), folder.host));
    const [main, add] = [await folder.snapshot(), await folder.snapshot("add")];
    const outputOf = ({ output, error }) => (error ? assert.fail(error.message) : output);
    const search = async (input, runId) => outputOf(await runs.start(main, { input, runId }));
    return {
      runs,
      root: folder.root,
      search,
      texts: async (input) => (await search(input)).map(({ text }) => text),
      ingest: async (name, text, runId) => outputOf(await runs.start(add, { input: { name, text }, runId })),
    };
  }

  it("finds at once what another has ingested, replaced or removed, and writes nothing in the project", async () => {
    const url = await newDatabase();
    const [one, other] = [await worker(url), await worker(url)];
    assert.deepEqual(await other.texts("quince"), []);
    await one.ingest("memo ' ? 🎉", "A quince\0.\r\n");
    assert.deepEqual(await other.texts("quince"), ["A quince\ufffd."]);
    await other.ingest("memo ' ? 🎉", "Figs.");
    assert.deepEqual(await one.texts("quince figs"), ["Figs."]);
    assert.deepEqual(await (await worker(url)).search("figs refund"), await one.search("figs refund"));
    await one.ingest("memo ' ? 🎉", "");
    assert.deepEqual(await other.texts("figs"), []);
    assert.deepEqual(
      [one, other].filter(({ root }) => existsSync(join(root, ".agentgraph"))),
      [],
    );
  });

  it("misses none of the texts that are ingested side by side", async () => {
    const url = await newDatabase();
    const workers = await Promise.all([1, 2, 3].map(() => worker(url)));
    await Promise.all(
      Array.from({ length: 12 }, async (_, lane) => {
        for (let round = 0; round < 5; round++) {
          const text = `lane${lane} round${round}`;
          await workers[(lane + round) % 3].ingest(`memo-${lane}`, text);
          assert.deepEqual(await workers[(lane + round + 1) % 3].texts(`lane${lane}`), [text]);
        }
      }),
    );
  });

  it("pays for each passage once, on workers that start together or later, and drops a removed one's vector", async () => {
    const [url, server] = [await newDatabase(), await embeddingServer()];
    const many = Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`docs/${at}.md`, `text ${at}`]));
    const start = () => worker(url, hybrid(server), { ...many, ...FILES });
    const first = await Promise.all([start(), start(), start()]);
    await Promise.all(first.map(({ search }) => search("q")));
    assert.equal(server.batches().flat().length, 152 + 3);
    await first[0].ingest("memo", "The post is late.");
    assert.deepEqual(server.batches(), [["The post is late."]]);
    assert.deepEqual((await (await start()).texts("post")).slice(0, 2), [
      "The post is late.",
      FILES["docs/a.md"],
    ]);
    assert.deepEqual(server.batches(), [["post"]]);
    await first[0].ingest("memo", "");
    assert.deepEqual(await query(url, "SELECT count(*)::int FROM agentgraph.embeddings"), [{ count: 152 }]);
  });

  it("is embedded ahead by agentgraph index, and outlives a worker process that is killed", async () => {
    const [url, server] = [await newDatabase(), await embeddingServer()];
    const files = { ...FILES, "main.agent.yaml": workflow(SEARCH) + ADD, "kb.yaml": hybrid(server) };
    // A killed worker leaves its temporary folder behind.
    const environment = { AGENTGRAPH_DATABASE_URL: url, TMPDIR: project({}).root };
    const { folder, call, run } = await serving(files, { workers: 0 }, environment);
    assert.match((await folder.cli("index", "--workers")).stdout, /2 documents/);
    const { child, done } = await processOn(folder, "worker");
    await call("POST /v1/workflows/add/runs", TOKEN, { input: { name: "memo", text: "The post is late." } });
    child.kill("SIGKILL");
    await done;
    await processOn(folder, "worker");
    const { output } = await run({ input: "post" });
    assert.deepEqual(
      output.slice(0, 2).map(({ source }) => source),
      ["memo", "docs/a.md"],
    );
    assert.deepEqual(server.batches(), [Object.values(FILES), ["The post is late."], ["post"]]);
    assert.ok(!existsSync(join(folder.root, ".agentgraph/knowledge")));
  });

  it("takes the turn to embed from a worker that died in it", async () => {
    const url = await newDatabase();
    const server = await embeddingServer((count) => (count === 1 ? new Promise(() => undefined) : undefined));
    const [one, other] = [await worker(url, hybrid(server)), await worker(url, hybrid(server))];
    const stuck = one.search("money");
    await server.request(1);
    const [{ space }] = await query(url, "SELECT space FROM agentgraph.embedding_turns");
    one.runs.suspend();
    await stuck;
    await query(
      url,
      `INSERT INTO agentgraph.embedding_turns VALUES ('${space}', 'dead', ${Date.now() + 300})
      ON CONFLICT (space) DO UPDATE SET owner = 'dead', ends_at = excluded.ends_at`,
    );
    assert.equal((await other.texts("money"))[0], FILES["docs/b.md"]);
  });

  it("goes on with a search on a worker that has yet to index anything", async () => {
    const url = await newDatabase();
    const server = await embeddingServer((count) => (count === 2 ? new Promise(() => undefined) : undefined));
    const [one, other] = [await worker(url, hybrid(server)), await worker(url, hybrid(server))];
    const stuck = one.search("money", "moved");
    await server.request(2);
    one.runs.suspend();
    await stuck;
    assert.equal((await other.runs.resume("moved")).output[0].source, "docs/b.md");
  });

  it("does not ingest again, over a newer text, when a run is resumed", async () => {
    const url = await newDatabase();
    const [one, other] = [await worker(url), await worker(url)];
    await query(
      url,
      `ALTER TABLE agentgraph.journal ADD CONSTRAINT cut CHECK (events NOT LIKE '%call.finished%')`,
    );
    await assert.rejects(one.ingest("memo", "Old figs.", "cut"));
    await query(url, "ALTER TABLE agentgraph.journal DROP CONSTRAINT cut");
    assert.deepEqual(await other.texts("figs"), ["Old figs."]);
    await other.ingest("memo", "New figs.");
    assert.deepEqual((await other.runs.resume("cut")).output, { source: "memo", chunks: 1 });
    assert.deepEqual(await other.texts("figs"), ["New figs."]);
  });

  it("follows a database that was put back to an earlier state", async () => {
    const url = await newDatabase();
    const one = await worker(url);
    await one.ingest("memo", "Old figs.");
    assert.deepEqual(await one.texts("figs"), ["Old figs."]);
    await query(url, "TRUNCATE agentgraph.ingested, agentgraph.knowledge_bases");
    await one.ingest("note", "New figs.");
    assert.deepEqual(await one.texts("figs"), ["New figs."]);
  });
});
