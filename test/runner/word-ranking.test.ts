import assert from "node:assert/strict";
import * as fc from "fast-check";
import { passageAt } from "../../bench/knowledge/corpus.ts";
import { matchOf, WORDS_TABLE } from "../../runner/knowledge/words.ts";
import { memorySqlite } from "../../runner/store/sqlite.ts";

describe("ranking by words in a large index", () => {
  it("gives the scores that ranking every row gives", async () => {
    const size = 3000;
    const database = memorySqlite();
    database.exec(WORDS_TABLE);
    const add = database.prepare("INSERT INTO words (rowid, terms) VALUES (?, ?)");
    for (let row = 0; row < size; row++) add.run(row, passageAt(row).slice(0, 6 * (5 + (row % 55))));
    const scoring = database.prepare(
      "SELECT rowid, bm25(words) AS score FROM words WHERE words MATCH ? ORDER BY score",
    );
    const word = fc.nat(5000).map((place) => passageAt(place).slice(0, 5));
    await fc.assert(
      fc.property(
        fc.uniqueArray(word, { minLength: 1, maxLength: 15 }),
        fc.integer({ min: 1, max: 60 }),
        (words, limit) => {
          const scores = new Map(scoring.all(words.join(" OR ")).map(({ rowid, score }) => [rowid, score]));
          const best = [...scores.values()].slice(0, limit);
          const found = matchOf(database, words.join(" "), limit, size).map((row) => scores.get(row));
          assert.equal(found.length, best.length);
          // A word that most rows have adds a millionth to a score, and is left out.
          for (const [at, score] of best.entries()) assert.ok(Math.abs(found[at] - score) < 1e-4);
        },
      ),
      { seed: 7, numRuns: 200 },
    );
  });
});
