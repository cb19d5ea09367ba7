import assert from "node:assert/strict";
import * as fc from "fast-check";
import { passageAt } from "../../bench/knowledge/corpus.ts";
import { rankByWords } from "../../runner/knowledge/bm25.ts";
import { PassageIndex } from "../../runner/knowledge/passage-index.ts";
import { unit } from "../../runner/knowledge/vector-table.ts";
import { mockVector } from "../../runner/models/embed.ts";
import { memorySqlite } from "../../runner/store/sqlite.ts";

const textAt = (place) =>
  passageAt(place)
    .slice(0, 6 * (2 + (place % 15)))
    .trim();
const queries = fc.uniqueArray(
  fc.nat(5000).map((place) => passageAt(place).slice(0, 5)),
  { minLength: 1, maxLength: 15 },
);

/** Two indexes, written in turns that add, replace and remove. `texts` is what they should then hold. */
async function* churned(size) {
  const indexes = [0, 1].map(() => new PassageIndex(memorySqlite(), memorySqlite()));
  const texts = new Map();
  for (const [turn, every] of [1, 41, 43, 2].entries()) {
    for (const [side, index] of indexes.entries()) {
      const numbers = Array.from({ length: side ? 100 : size }, (_, at) => at).filter(
        (at) => at % every === 0,
      );
      const documents = numbers.map((at) => ({
        // A name of no words, since a name's words count too.
        source: `${side}/${at}/.md`,
        version: "",
        chunks: turn > 0 && at % 3 === 0 ? [] : [{ place: "", text: textAt(at + side * size + turn * 7) }],
      }));
      const [removed, written] = [0, 1].map((count) =>
        documents.filter(({ chunks }) => chunks.length === count),
      );
      await index.write(
        written,
        removed.map(({ source }) => source),
      );
      for (const { source } of removed) texts.delete(source);
      for (const { source, chunks } of written) texts.set(source, chunks[0].text);
    }
    yield { indexes, texts };
  }
}

/** The scores are the best of `truth`, and each is that of its own passage. */
function assertBest(indexes, lists, truth, limit) {
  const found = lists
    .flatMap((list, side) => list.map(({ id, score }) => ({ score, ...indexes[side].passage(id) })))
    .sort((one, other) => other.score - one.score)
    .slice(0, limit);
  const best = [...truth.values()]
    .filter((score) => score > 0)
    .sort((one, other) => other - one)
    .slice(0, limit);
  assert.equal(found.length, best.length);
  for (const [at, { score, source }] of found.entries())
    for (const right of [best[at], truth.get(source)]) assert.ok(Math.abs(score - right) < 1e-5);
}

describe("indexing a large document", () => {
  const documentOf = (source, count) => ({
    source,
    version: "1",
    chunks: Array.from({ length: count }, (_, at) => ({ place: "", text: textAt(at) })),
  });
  // Every chunk seems to take a second.
  beforeEach(() => {
    let seconds = 0;
    performance.now = () => seconds++ * 1000;
  });
  afterEach(() => Reflect.deleteProperty(performance, "now"));

  it("lets other work go on, such as another process's write, and shows nothing of it meanwhile", async () => {
    const database = memorySqlite();
    const [one, other, alone] = [database, database, memorySqlite()].map(
      (file) => new PassageIndex(file, memorySqlite()),
    );
    const [large, small] = [documentOf("large", 100), documentOf("small", 2)];
    const writing = one.write([large], []);
    await other.write([small], []);
    assert.deepEqual(one.size, { documents: 1, chunks: 2 });
    await writing;
    await alone.write([small, large], []);
    const ranking = ({ words }) => rankByWords([words], textAt(1), 200);
    assert.deepEqual([one.size, ranking(one)], [{ documents: 2, chunks: 102 }, ranking(alone)]);
  });

  it("stops when it is cancelled", async () => {
    const index = new PassageIndex(memorySqlite(), memorySqlite());
    const stop = new AbortController();
    setImmediate(() => stop.abort());
    await assert.rejects(index.write([documentOf("large", 100)], [], stop.signal), /aborted/);
    assert.deepEqual(index.size, { documents: 0, chunks: 0 });
  });
});

describe("ranking in indexes that keep changing", () => {
  it("by words gives the scores that SQLite's FTS5 gives for all their texts together", async () => {
    for await (const { indexes, texts } of churned(8500)) {
      const database = memorySqlite();
      database.exec(
        "CREATE VIRTUAL TABLE words USING fts5(source UNINDEXED, text, tokenize = 'porter ascii'); BEGIN",
      );
      const add = database.prepare("INSERT INTO words VALUES (?, ?)");
      for (const entry of texts) add.run(...entry);
      const scoring = database.prepare("SELECT source, -bm25(words) AS score FROM words WHERE words MATCH ?");
      const tables = indexes.map(({ words }) => words);
      await fc.assert(
        fc.property(queries, fc.integer({ min: 1, max: 60 }), (words, limit) => {
          const truth = new Map(scoring.all(words.join(" OR ")).map(({ source, score }) => [source, score]));
          assertBest(indexes, rankByWords(tables, words.join(" "), limit), truth, limit);
        }),
        { seed: 7, numRuns: 12 },
      );
    }
  });

  it("by meaning gives the cosines of their present texts", async () => {
    for await (const { indexes, texts } of churned(600)) {
      for (const { vectors } of indexes) {
        vectors.use("mock");
        vectors.dropUnused();
        vectors.add(
          "mock",
          new Map(vectors.lacking(1000).map(({ hash, text }) => [hash, unit(mockVector(text))])),
        );
      }
      const all = Array.from(texts, ([source, text]) => [source, mockVector(text)]);
      await fc.assert(
        fc.property(queries, fc.integer({ min: 1, max: 60 }), (words, limit) => {
          const query = mockVector(words.join(" "));
          const cosine = (vector) => vector.reduce((sum, part, at) => sum + part * query[at], 0);
          const truth = new Map(all.map(([source, vector]) => [source, cosine(vector)]));
          assertBest(
            indexes,
            indexes.map(({ vectors }) => vectors.nearest("mock", query, limit)),
            truth,
            limit,
          );
        }),
        { seed: 7, numRuns: 12 },
      );
    }
  });
});
