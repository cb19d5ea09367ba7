import assert from "node:assert/strict";
import { globSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { docxOf, pdfOf } from "../support/documents.ts";
import { DOCS, knowledge, library, SEARCH } from "../support/knowledge.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";

describe("a search by words", () => {
  it("cites the source and the place in each format", async () => {
    const { search } = library(
      {
        "docs/a.md": "Nothing of note is said here.\n\nA walrus\nswims.",
        "docs/b.pdf": pdfOf(["Cover", "A heron wades."]),
        "docs/deep/c.docx": await docxOf(["An otter dives."]),
        "docs/d.html": "<p>A <b>badger</b> digs.</p>",
      },
      knowledge(`${DOCS}\nchunking: { size: 35 }`),
    );
    const cited = async (query) =>
      (await search(query)).map(({ source, place, text }) => `${source}, ${place}: ${text}`);
    assert.deepEqual(await cited("walrus"), ["docs/a.md, lines 3-4: A walrus\nswims."]);
    assert.deepEqual(await cited("herons"), ["docs/b.pdf, page 2: A heron wades."]);
    assert.deepEqual(await cited("otter"), ["docs/deep/c.docx, part 1: An otter dives."]);
    assert.deepEqual(await cited("badger"), ["docs/d.html, part 1: A badger digs."]);
  });

  it("works in any script, whatever the case and accents", async () => {
    const texts = {
      退款: "顾客可以在三十天内申请退款。",
      猫: "私の猫はサーバーの上で寝ます。",
      サーバー: "私の猫はサーバーの上で寝ます。",
      คืนเงิน: "ลูกค้าสามารถขอคืนเงินได้ภายในสามสิบวัน",
      환불: "환불은 삼십일 안에 가능합니다",
      "CREME brulee": "Une crème brûlée",
      STRASSE: "Die Straße",
      ΟΔΟΣ: "η οδός",
      возврат: "ВОЗВРАТ товара",
      كتاب: "هذا كِتَاب",
      वापसी: "धन वापसी नीति",
      iphone: "新しいｉＰｈｏｎｅを買う",
    };
    const { search } = library(
      Object.fromEntries([...new Set(Object.values(texts))].map((text, at) => [`docs/${at}.txt`, text])),
    );
    for (const [query, text] of Object.entries(texts))
      assert.equal((await search(query))[0]?.text, text, query);
  });

  it("takes a query as text", async () => {
    const { sources } = library({ "docs/a.md": "cats" });
    for (const query of [
      '"cats',
      "dogs AND cats",
      "NOT cats",
      "terms: cats*",
      "NEAR(cats",
      "cats'); DROP TABLE chunks;--",
    ])
      assert.deepEqual(await sources(query), ["docs/a.md"], query);
    for (const query of ["", "*", "ca*"]) assert.deepEqual(await sources(query), []);
  });

  it("prints the best passages of several bases, numbered", async () => {
    const { search } = library(
      {
        "main.agent.yaml": workflow(
          '- { id: a, kind: Search, search: { knowledge: [kb, more], query: "{{ input }}", limit: 2 } }',
        ),
        "docs/x.md": "The parcel is late.",
        "more/y.md": "The parcel refund takes a week.",
        "more/z.md": "Unrelated.",
      },
      knowledge() + knowledge("sources: [{ path: more }]", "more"),
    );
    assert.equal(
      await search("parcel refund"),
      "[1] more/y.md, line 1\nThe parcel refund takes a week.\n\n[2] docs/x.md, line 1\nThe parcel is late.",
    );
  });
});

describe("the index", () => {
  it("is kept for each published version that has other settings than the draft", async () => {
    const folder = library({ "docs/a.md": "A heron wades.", "old/b.md": "A heron stands." });
    const second = { ...(await folder.snapshot()), version: 2 };
    folder.write("kb.yaml", knowledge("sources: [{ path: old }]"));
    const first = { ...(await folder.snapshot()), version: 1 };
    folder.write("kb.yaml", knowledge());
    const search = async (snapshot) => {
      folder.events.length = 0;
      const { output } = await (await folder.runs()).start(snapshot, { input: "heron" });
      return output.map(({ source }) => source).join() + (/Read 1/.test(folder.notes()) ? " anew" : "");
    };
    const searchEach = async (...snapshots) => {
      const found = [];
      for (const snapshot of snapshots) found.push(await search(snapshot));
      return found.join(", ");
    };
    assert.equal(
      await searchEach(await folder.snapshot(), second, first, second, first),
      "docs/a.md anew, docs/a.md, old/b.md anew, docs/a.md, old/b.md",
    );
    await folder.cli("index", "--rebuild");
    assert.equal(await searchEach(second, first), "docs/a.md, old/b.md anew");
  });

  it("reads only what changed, and drops what is gone", async () => {
    const folder = library({ "docs/a.md": "apple", "docs/b.md": "pear", "docs/c.md": "plum" });
    await folder.search("apple");
    assert.equal(folder.notes(), "[kb] Read 3 of 3 new or changed files.");
    await folder.search("apple");
    assert.equal(folder.notes(), "");
    folder.write("docs/a.md", "mangoes");
    rmSync(join(folder.root, "docs/b.md"));
    assert.deepEqual(await folder.sources("apple pear"), []);
    assert.equal(folder.notes(), "[kb] Read 1 of 1 new or changed file. Dropped 1 file.");
    assert.deepEqual(await folder.sources("mangoes"), ["docs/a.md"]);
  });

  it("names and skips a corrupt or oversized file, until it is mended", async () => {
    const folder = library({
      "docs/a.md": "apple",
      "docs/b.pdf": "apple",
      "docs/c.txt": Buffer.alloc(26 << 20, "a"),
    });
    for (const _ of [1, 2]) {
      assert.deepEqual(await folder.sources("apple"), ["docs/a.md"]);
      assert.match(
        folder.notes(),
        /Skipped: "docs\/b.pdf".*damaged.*Skipped: "docs\/c.txt".*larger than 25 MB/,
      );
    }
    folder.write("docs/b.pdf", pdfOf(["pear"]));
    assert.deepEqual(await folder.sources("pear"), ["docs/b.pdf"]);
    assert.doesNotMatch(folder.notes(), /b\.pdf/);
  });

  it("follows include and exclude, single files and connections", async () => {
    const names = [
      "docs/a.md",
      "docs/x/B.MD",
      "docs/x/drafts/c.md",
      "docs/d.txt",
      "docs/.hidden/e.md",
      "f.log",
      "shelf/g.txt",
      "h.md",
    ];
    const { sources } = library(
      Object.fromEntries(names.map((name) => [name, "apple"])),
      knowledge(`
        sources:
          - { path: ./docs/, include: "*.md", exclude: drafts }
          - { path: f.log }
          - { path: ., connection: shelf }`) +
        document("Connection", "shelf", "type: storage\nfolder: shelf"),
    );
    assert.deepEqual((await sources("apple")).sort(), ["docs/a.md", "docs/x/B.MD", "f.log", "shelf:g.txt"]);
  });

  it("reaches neither .env nor anything outside the project", async () => {
    const outside = project({ "secret.md": "apple" }).root;
    const folder = library(
      { ".env": "apple=1", "docs/a.md": "apple" },
      knowledge('sources: [{ path: docs, include: ["*", ".*"] }]'),
    );
    symlinkSync(join(outside, "secret.md"), join(folder.root, "docs/out.md"));
    symlinkSync(join(folder.root, ".env"), join(folder.root, "docs/env.md"));
    symlinkSync(outside, join(folder.root, "docs/far"));
    assert.deepEqual(await folder.sources("apple"), ["docs/a.md"]);
    folder.write("kb.yaml", knowledge("sources: [{ path: docs/far }]"));
    assert.equal((await folder.run("apple")).error.code, "resource_denied");
  });

  it("points at the Knowledge document whose folder is missing", async () => {
    const { error } = await library({}).run("apple");
    assert.equal(error.file, "kb.yaml");
    assert.match(error.message, /"docs", which does not exist/);
  });

  it("is its owner's alone", async function () {
    if (process.platform === "win32") this.skip();
    const { search, root } = library({ "docs/a.md": "apple" });
    await search("apple");
    const modes = globSync(".agentgraph/knowledge/*", { cwd: root }).map(
      (path) => statSync(join(root, path)).mode & 0o777,
    );
    assert.deepEqual([...new Set(modes)], [0o600]);
  });

  it("is built by agentgraph index", async () => {
    const folder = library({ "docs/a.md": "apple", "docs/b.docx": "no" });
    const first = await folder.cli("index");
    assert.match(first.stdout, /^✓ kb {2}1 document · 1 chunk\n {4}skipped: "docs\/b.docx"/);
    await folder.search("apple");
    assert.doesNotMatch(folder.notes(), /Read/);
    assert.match((await folder.cli("index", "--rebuild")).stderr, /Read 2 of 2/);
  });
});

describe("Ingest", () => {
  const ADD = '- { id: add, kind: Ingest, ingest: { knowledge: kb, source: memo, text: "{{ input }}" } }';

  function memos(more = "") {
    const folder = library(
      { "docs/a.md": "apple" },
      knowledge() + workflow(`${ADD}\n${SEARCH}`, "", "add") + more,
    );
    const ingest = (text) => folder.cli("run", "kb.yaml", "--workflow", "add", "--input", text, "--json");
    return { ...folder, ingest };
  }

  it("adds, replaces and removes a text, which outlasts new chunking", async () => {
    const folder = memos();
    assert.equal((await folder.ingest("quince")).json.output[0].source, "memo");
    await folder.ingest("First the figs. Then the dates.");
    assert.deepEqual(await folder.sources("quince"), []);
    folder.write("kb.yaml", knowledge(`${DOCS}\nchunking: { size: 20 }`) + workflow(ADD, "", "add"));
    assert.equal((await folder.search("dates"))[0].text, "Then the dates.");
    assert.deepEqual((await folder.ingest("")).json.output, { source: "memo", chunks: 0 });
    assert.deepEqual(await folder.sources("dates"), []);
  });

  it("outlasts its index, however many texts there are", async () => {
    const each = `
      - id: each
        kind: Map
        map: { over: input, steps: [{ id: add, kind: Ingest, ingest: { knowledge: kb, source: "{{ index }}", text: "{{ item }}" } }] }`;
    const folder = library({
      "docs/a.md": "apple",
      "main.agent.yaml": workflow(SEARCH) + workflow(each, "", "add"),
    });
    const input = Array.from({ length: 520 }, (_, at) => `memo${at}`);
    await (await folder.runs()).start(await folder.snapshot("add"), { input });
    for (const _ of [1, 2]) {
      assert.deepEqual((await folder.sources("memo0 memo519")).sort(), ["0", "519"]);
      rmSync(join(folder.root, ".agentgraph/knowledge"), { recursive: true });
    }
  });

  it("stores nothing of a text that makes too many chunks", async () => {
    const files = { "main.agent.yaml": workflow(SEARCH) + workflow(ADD, "", "add") };
    const folder = library(files, knowledge("chunking: { size: 10 }"));
    const input = "quinces.\n\n".repeat(200_001);
    const { error } = await (await folder.runs()).start(await folder.snapshot("add"), { input });
    assert.match(error.message, /"memo" makes more than 200,000 chunks/);
    assert.deepEqual(await folder.sources("quinces"), []);
  });

  it("refuses a name or a text that is too long", async () => {
    const { run } = project(
      knowledge() + workflow(ADD.replace("memo", '"{{ name }}"').replace("input", "text")),
    );
    assert.match((await run({ name: "é".repeat(1001), text: "a" })).error.message, /2,000 bytes/);
    assert.match((await run({ name: "a", text: "a".repeat(10_000_001) })).error.message, /in parts/);
  });

  it("in a test case is seen by that case alone", async () => {
    const tests = `
      workflow: add
      cases:
        - { id: one, input: quince apple, expected: { contains: [memo, docs/a.md] } }`;
    const others = "workflow: main\ncases: [{ id: two, input: quince, expected: { equals: [] } }]";
    const folder = memos(document("Tests", "first", tests) + document("Tests", "second", others));
    assert.equal((await folder.cli("test", "--concurrency", "1", "--json")).json.passed, 2);
    assert.deepEqual(await folder.sources("quince"), []);
  });
});

describe("an agent's knowledge tool", () => {
  it("searches its own base, whatever the model asks for", async () => {
    const call = { name: "search_kb", args: { query: "apple", knowledge: "private" } };
    const server = await kept(
      startModelServer((_body, _stream, count) => (count === 1 ? { calls: [call] } : "Done.")),
    );
    const agent =
      "- { id: a, kind: AutonomousAgent, agent: { steering: Help., tools: [{ knowledge: kb }] } }";
    const folder = library(
      { "main.agent.yaml": workflow(agent), "docs/a.md": "A red apple.", "private/b.md": "A secret apple." },
      knowledge().replace("name: kb", "name: kb, description: About fruit.") +
        knowledge("sources: [{ path: private }]", "private") +
        modelAt(server),
    );
    assert.equal(await folder.search("hello"), "Done.");
    const [first, second] = server.requests.map(({ json }) => json);
    assert.match(first.tools[0].function.description, /About fruit/);
    assert.match(second.messages.at(-1).content, /\[1\] docs\/a.md, line 1\nA red apple\./);
    assert.doesNotMatch(JSON.stringify(second), /secret/);
  });
});

describe("checks of knowledge", () => {
  it("place each mistake", async () => {
    const folder = library(
      {
        "main.agent.yaml": workflow(
          "- { id: a, kind: Embedding, embedding: { model: vscode/any, text: x } }\n- { id: b, kind: Search, search: { knowledge: kbb, query: x } }",
        ),
      },
      knowledge("sources: [{ path: ../up }, { path: docs/*.md }]\nchunking: { size: 100, overlap: 51 }") +
        knowledge(
          "sources: [{ path: ., connection: web }]\nembedding: { model: anthropic/claude }",
          "other",
        ) +
        document("Connection", "web", "type: http\nurl: https://example.com"),
    );
    const messages = (await folder.cli("check", "--json")).json.map(({ message }) => message);
    const wanted = [
      /outside the project/,
      /under "include"/,
      /at most half/,
      /type storage/,
      /"anthropic" makes no/,
      /"vscode" makes no/,
      /Did you mean "kb"/,
    ];
    assert.equal(messages.length, wanted.length);
    for (const [at, pattern] of wanted.entries()) assert.match(messages[at], pattern);
  });
});
