/** Each is far above what real projects hold, and is checked before the work that it bounds. */
export const LIMITS = {
  fileBytes: 10 * 1024 * 1024,
  /** What a step reads from a file or a database, or writes. It all passes through the journal. */
  dataFileBytes: 20 * 1024 * 1024,
  /** Of values, and of a template's tags. */
  nesting: 100,
  lines: 1_000_000,
  documents: 10_000,
  /** Values and characters that the aliases of one document may stand for. */
  aliasExpansion: 10_000_000,
  /** In one file. What an alias stands for counts each time, and so does each `{{ … }}` or `{% … %}`. */
  values: 500_000,
  /** The `{{ … }}` and `{% … %}` of one text, each of which takes Liquid kilobytes. */
  templateTags: 20_000,
  /** With those that are inline in others. */
  steps: 20_000,
  subflowDepth: 8,
  loopNesting: 100,
  projectEntries: 200_000,
  renderMilliseconds: 5000,
  renderedCharacters: 100_000_000,
} as const;
