import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

const VOCABULARY = 30_000;
const WORDS_A_PASSAGE = 60;
const PASSAGES_A_FILE = 50;
/** One passage fits in a chunk, and two do not. */
export const CHUNK_SIZE = 500;

/** The words' frequencies follow Zipf's law, as a language's do, so a query has some that nearly every passage has. */
export function passageAt(place: number): string {
  let seed = Math.imul(place + 1, 0x9e3779b1);
  const words = Array.from({ length: WORDS_A_PASSAGE }, () => {
    seed = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    return `w${Math.floor(VOCABULARY ** ((seed >>> 0) / 2 ** 32))
      .toString(36)
      .padStart(3, "0")}x`;
  });
  return words.join(" ");
}

export function queryFor(place: number): string {
  return passageAt(place).split(" ").slice(0, 12).join(" ");
}

export async function writeCorpus(folder: string, passages: number): Promise<void> {
  await mkdir(join(folder, "corpus"));
  for (let first = 0; first < passages; first += PASSAGES_A_FILE) {
    const texts = Array.from({ length: PASSAGES_A_FILE }, (_, offset) => passageAt(first + offset));
    await writeFile(join(folder, "corpus", `part-${first}.md`), texts.join("\n\n"));
  }
}
