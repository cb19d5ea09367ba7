import assert from "node:assert/strict";
import { LLMock } from "@copilotkit/aimock";
import { GoogleGenAI } from "@google/genai";
import { DOCS, embeddingServer, hybrid, knowledge, library, SEARCH, vectorOf } from "../support/knowledge.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const many = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`docs/${at}.md`, `text ${at}`]));
const FILES = {
  "docs/a.md": "Each parcel is tracked.",
  "docs/b.md": "A refund takes a week.",
  "docs/c.md": "Code X17 is obsolete.",
};

describe("a search with an embedding model", () => {
  it("finds by meaning and by words, and counts tokens and cost", async () => {
    const folder = library(FILES, hybrid(await embeddingServer()));
    const { output, usage, mock } = await folder.run("money back");
    assert.equal(output[0].source, "docs/b.md");
    assert.deepEqual([usage.total_tokens, usage.cost, mock], [40, 0.04, false]);
    assert.equal((await folder.sources("money for x17"))[0], "docs/c.md");
  });

  it("embeds in batches with progress, and then only the passages that changed", async () => {
    const server = await embeddingServer();
    const folder = library(
      { ...many(98), "docs/long.md": "The first part.\n\nThe second part." },
      hybrid(server, "chunking: { size: 20 }"),
    );
    await folder.search("q");
    assert.deepEqual(
      server.batches().map(({ length }) => length),
      [64, 36, 1],
    );
    assert.match(folder.notes(), /Embedded 64 of 100 chunks.*\n.*Embedded 100 of 100/);
    folder.write("docs/long.md", "The first part.\n\nAnother ending.");
    await folder.search("q");
    assert.deepEqual(server.batches(), [["Another ending."], ["q"]]);
  });

  it("embeds everything again for another model, and mixes in none of the old", async () => {
    const server = await embeddingServer();
    const folder = library(FILES, knowledge(`${DOCS}\nembedding: { model: mock/any }`));
    assert.equal((await folder.run("refund")).mock, true);
    folder.write(
      "kb.yaml",
      hybrid(server).replace("model: default", 'model: default, query_prefix: "q: ", document_prefix: "d: "'),
    );
    assert.equal((await folder.sources("money"))[0], "docs/b.md");
    assert.deepEqual(server.batches(), [Object.values(FILES).map((text) => `d: ${text}`), ["q: money"]]);
  });

  it("keeps what was embedded before a failure, and retries if told to", async () => {
    let failing = [2];
    const server = await embeddingServer((count) =>
      failing.includes(count) ? { status: 429, body: "Slow down." } : undefined,
    );
    const folder = library(many(100), hybrid(server));
    const { error, usage } = await folder.run("q");
    assert.match(error.message, /429.*Slow down/);
    assert.equal(usage.total_tokens, 640);
    server.batches();
    failing = [1];
    folder.write("main.agent.yaml", workflow(SEARCH.replace("format:", "retry: { backoff: 0 }, format:")));
    await folder.search("q");
    assert.deepEqual(
      server.batches().map(({ length }) => length),
      [36, 36, 1],
    );
  });

  it("stops indexing at the run's token limit", async () => {
    const server = await embeddingServer();
    const folder = library(
      { ...many(200), "main.agent.yaml": workflow(SEARCH, "limits: { max_tokens: 100 }") },
      hybrid(server),
    );
    assert.equal((await folder.run("q")).error.code, "budget_exceeded");
    assert.equal(server.requests.length, 1);
  });

  it("pays for each passage once when three processes search together", async () => {
    const server = await embeddingServer();
    const folder = library({ ...many(300), ...FILES }, hybrid(server));
    const runs = await Promise.all(
      [1, 2, 3].map(() => folder.cli("run", "main.agent.yaml", "--input", "money", "--json")),
    );
    assert.deepEqual(
      runs.map(({ json }) => json.error?.message ?? json.output[0].source),
      Array(3).fill("docs/b.md"),
    );
    assert.equal(server.batches().flat().length, 303 + 3);
  });

  it("goes on from where a killed process stopped", async () => {
    const server = await embeddingServer((count) => (count === 2 ? new Promise(() => undefined) : undefined));
    const folder = library({ ...many(97), ...FILES }, hybrid(server));
    const { child, done } = folder.start(["run", "main.agent.yaml", "--input", "money"]);
    await server.request(2);
    child.kill("SIGKILL");
    await done;
    const runs = await folder.runs();
    const [{ run_id }] = await runs.list();
    const { output, usage } = await runs.resume(run_id);
    assert.deepEqual([output[0].source, usage.total_tokens], ["docs/b.md", 1010]);
    assert.deepEqual(
      server.batches().map(({ length }) => length),
      [64, 36, 36, 1],
    );
  });

  it("says so when the model behind a name gives vectors of another length", async () => {
    const server = await embeddingServer((count) =>
      count === 2 ? { body: { data: [{ embedding: [1] }] } } : undefined,
    );
    assert.match((await library(FILES, hybrid(server)).run("q")).error.message, /agentgraph index --rebuild/);
  });
});

describe("Embedding", () => {
  const STEP = workflow('- { id: a, kind: Embedding, embedding: { model: default, text: "{{ input }}" } }');

  it("gives a vector for a text, and vectors in order for a list", async () => {
    const folder = project(STEP + modelAt(await embeddingServer()));
    assert.deepEqual((await folder.run("refund")).output, vectorOf("refund"));
    const texts = Array.from({ length: 70 }, (_, at) => (at % 3 ? "parcel" : "refund"));
    assert.deepEqual((await folder.run(texts)).output, texts.map(vectorOf));
    assert.equal((await folder.run(" ")).error.code, "invalid_input");
  });

  it("refuses a reply that lacks a vector", async () => {
    const server = await embeddingServer(() => ({ body: { data: [] } }));
    assert.equal((await project(STEP + modelAt(server)).run("x")).error.code, "parse_error");
  });

  it("asks Gemini as Google's own SDK does", async () => {
    const server = await kept(
      startServer(() => ({ body: { embeddings: [{ values: [1] }, { values: [2] }] } })),
    );
    const client = new GoogleGenAI({
      apiKey: "key",
      httpOptions: { baseUrl: server.url, apiVersion: "v1beta" },
    });
    const { embeddings } = await client.models.embedContent({ model: "embedder", contents: ["one", "two"] });
    const model = document(
      "AgentModel",
      "default",
      `provider: gemini\nmodel: embedder\napi_base: ${server.url}\napi_key: \${KEY}`,
    );
    const { output } = await project(STEP + model, { KEY: "key" }).run(["one", "two"]);
    assert.deepEqual(
      output,
      embeddings.map(({ values }) => values),
    );
    const [theirs, ours] = server.requests.map(({ url, headers, body }) => [
      url,
      headers["x-goog-api-key"],
      JSON.parse(body).requests.map(({ model: name, content }) => [name, content.parts]),
    ]);
    assert.deepEqual(ours, theirs);
  });

  for (const [provider, path] of [
    ["openai", "/v1"],
    ["azure", ""],
    ["ollama", ""],
    ["litellm", "/v1"],
  ]) {
    it(`speaks ${provider}'s format`, async () => {
      const server = new LLMock({ port: 0 });
      await server.start();
      await kept({ close: () => server.stop() });
      const model = document(
        "AgentModel",
        "default",
        `provider: ${provider}\nmodel: embedder\napi_base: ${server.url}${path}`,
      );
      const { output, error } = await project(STEP + model).run(["one", "two", "one"]);
      assert.equal(error?.message, undefined);
      assert.deepEqual(output[0], output[2]);
      assert.notDeepEqual(output[0], output[1]);
    });
  }
});
