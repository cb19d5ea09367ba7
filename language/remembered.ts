const MOST_CHARACTERS = 2_000_000;

/** Caches a pure function of a text. The cache starts over when full, so a long-lived process stays small. */
export function remembered<Result>(compute: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  let characters = 0;
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      if (characters >= MOST_CHARACTERS) {
        results.clear();
        characters = 0;
      }
      characters += text.length;
      // To V8 the text may be a slice of a whole file, and would keep that version of it alive.
      const copy = structuredClone(text);
      result = compute(copy);
      results.set(copy, result);
    }
    return result;
  };
}

/** Caches a pure function of an object that is never changed, for as long as the object lives. */
export function derived<Source extends object, Result>(
  compute: (source: Source) => Result,
): (source: Source) => Result {
  const results = new WeakMap<Source, Result>();
  return (source) => {
    if (!results.has(source)) results.set(source, compute(source));
    return results.get(source) as Result;
  };
}
