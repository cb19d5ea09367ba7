/** One piece of work, done by us and by a peer. Less is better. */
export interface Comparison {
  work: string;
  peerName: string;
  unit: string;
  ours: number;
  peer: number;
  /** The least ratio of the peer's figure to ours that we aim for. */
  goal?: number;
}

/** What a `*.bench.ts` exports as `benchmark`. It throws on a wrong result. Without a peer, it gives a table. */
export type Benchmark = () => Promise<Comparison[] | string>;

export function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN;
}

export async function timed<Result>(work: () => Promise<Result>): Promise<[milliseconds: number, Result]> {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}

/** Each side's samples. They take turns, so that a change in the machine's load falls on both. */
export async function interleaved<Side, Sample>(
  rounds: number,
  sides: { ours: Side; peer: Side },
  measure: (side: Side, round: number) => Promise<Sample>,
): Promise<{ ours: Sample[]; peer: Sample[] }> {
  const samples = { ours: [] as Sample[], peer: [] as Sample[] };
  for (let round = 0; round < rounds; round++) {
    const order = round % 2 === 0 ? (["ours", "peer"] as const) : (["peer", "ours"] as const);
    for (const side of order) samples[side].push(await measure(sides[side], round));
  }
  return samples;
}

export function medians<Sample>(
  samples: { ours: Sample[]; peer: Sample[] },
  figureOf: (sample: Sample) => number = Number,
): { ours: number; peer: number } {
  return { ours: median(samples.ours.map(figureOf)), peer: median(samples.peer.map(figureOf)) };
}

/** As Markdown, for `docs/performance.md`. */
export function tableOf(comparisons: Comparison[]): string {
  const figure = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
  const rows = comparisons.map(({ work, peerName, unit, ours, peer, goal }) => [
    work,
    `${figure(ours)} ${unit}`,
    `${peerName}: ${figure(peer)} ${unit}`,
    `${(peer / ours).toFixed(1)}x`,
    goal === undefined ? "" : `${goal}x${peer / ours < goal ? ", missed" : ""}`,
  ]);
  return markdownOf(["Work", "Agent Graph", "Peer", "Ratio", "Goal"], rows);
}

export function markdownOf(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
