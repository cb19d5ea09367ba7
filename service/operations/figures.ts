/** Latencies are counted in buckets, since counts can be added up and percentiles cannot. */
import { type Traffic, type TrafficFigures, WINDOWS, type WindowName } from "../../protocol/operations.ts";
import { type Amount, startOf, type TrafficTable } from "../../runner/store/traffic.ts";

/** Each bucket is a tenth wider than the one before, so a percentile is within 5% of the true one. */
const GROWTH = Math.log(1.1);
const LATENCY = "latency:";

export function latencyMeasure(milliseconds: number): string {
  return LATENCY + Math.round(Math.log1p(Math.max(0, milliseconds)) / GROWTH);
}

export function figuresOf(amounts: Amount[]): TrafficFigures {
  const sums = new Map<string, number>();
  for (const { measure, amount } of amounts) sums.set(measure, (sums.get(measure) ?? 0) + amount);
  const buckets = [...sums]
    .filter(([measure]) => measure.startsWith(LATENCY))
    .map(([measure, count]) => ({ bucket: Number(measure.slice(LATENCY.length)), count }))
    .sort((one, other) => one.bucket - other.bucket);
  const timed = buckets.reduce((sum, { count }) => sum + count, 0);
  const percentile = (percent: number): number | null => {
    let seen = 0;
    const found = buckets.find(({ count }) => (seen += count) * 100 >= timed * percent);
    return found ? Math.round(Math.expm1(found.bucket * GROWTH)) : null;
  };
  const sum = (measure: string): number => sums.get(measure) ?? 0;
  const [completed, failed] = [sum("completed"), sum("failed")];
  return {
    requests: sum("requests"),
    completed,
    failed,
    cancelled: sum("cancelled"),
    success_rate: completed + failed > 0 ? completed / (completed + failed) : null,
    p50_ms: percentile(50),
    p95_ms: percentile(95),
    p99_ms: percentile(99),
    tokens: sum("tokens"),
    cost: sum("cost"),
  };
}

export async function trafficOf(
  table: TrafficTable,
  workflows: string[],
  window: WindowName,
  now = Date.now(),
): Promise<Traffic> {
  const { step, points } = WINDOWS[window];
  const timed = await table.byTime(workflows, window, now);
  const byTime = Map.groupBy(timed, ({ at }) => at);
  const byWorkflow = Map.groupBy(await table.byVersion(workflows, window, now), ({ workflow }) => workflow);
  return {
    window,
    total: figuresOf(timed),
    points: Array.from({ length: points }, (_none, index) => {
      const at = startOf(window, now) + index * step;
      return { at, ...figuresOf(byTime.get(at) ?? []) };
    }),
    versions: [...byWorkflow].flatMap(([workflow, rows]) =>
      Array.from(
        Map.groupBy(rows, ({ version }) => version),
        ([version, amounts]) => ({ workflow, version, ...figuresOf(amounts) }),
      ),
    ),
  };
}
