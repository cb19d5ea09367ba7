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

/** `open` indexes the corpus, and gives functions from a query to the texts of the best five passages. */
export async function report(open) {
  const [indexing, { byVector, inFull = byVector }] = await timed(open);
  const queries = { inFull: await measure(inFull), byVector: await measure(byVector) };
  console.log(JSON.stringify({ indexing, ...queries, megabytes: process.resourceUsage().maxRSS / 1024 }));
  process.exit();
}
