const lastInLine = new Map<string, Promise<unknown>>();

/** Runs work on one key one piece at a time, so that parallel steps that append to a file lose nothing. */
export async function inTurn<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
  const mine = (lastInLine.get(key) ?? Promise.resolve()).then(work, work);
  lastInLine.set(key, mine);
  try {
    return await mine;
  } finally {
    if (lastInLine.get(key) === mine) lastInLine.delete(key);
  }
}
