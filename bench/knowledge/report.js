import { median, timed } from "../support/comparison.ts";
import { passageAt, queryFor } from "./corpus.ts";

const QUERIES = 41;
const passages = Number(process.argv[2]);

async function measure(search) {
  const times = [];
  let found = 0;
  for (let round = 0; round < QUERIES; round++) {
    const place = Math.floor((round * passages) / QUERIES);
    const [time, texts] = await timed(() => search(queryFor(place)));
    times.push(time);
    if (texts.includes(passageAt(place))) found++;
  }
  return { milliseconds: median(times), found };
}

/** `open` indexes the corpus, and gives functions by name, each from a query to the texts of the best five passages. */
export async function report(open) {
  const [indexing, searches] = await timed(open);
  const queries = {};
  for (const [name, search] of Object.entries(searches)) queries[name] = await measure(search);
  console.log(JSON.stringify({ indexing, ...queries, megabytes: process.resourceUsage().maxRSS / 1024 }));
  process.exit();
}
