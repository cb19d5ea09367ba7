/** Stands in a result for content that is not text, whose bytes would swamp a trace or a model. */
export function describeContent(kind: string, details: (string | undefined)[], bytes?: number): string {
  const size = bytes === undefined ? undefined : `${bytes.toLocaleString("en-US")} bytes`;
  // A data URL is the content itself.
  const known = [...details, size].filter((detail) => detail && !detail.startsWith("data:"));
  return known.length === 0 ? `[${kind}]` : `[${kind}: ${known.join(", ")}]`;
}
