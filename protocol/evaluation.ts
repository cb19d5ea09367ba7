/** Stored evaluations, and what is worked out from them for the command line and the view alike. */
import type { Json } from "./events.ts";
import type { CaseResult } from "./results.ts";
import { formatCost, formatDuration } from "./trace-text.ts";

export interface Figures {
  passed: number;
  failed: number;
  pass_rate: number;
  p95_ms: number;
  /** Of every run of the workflow, without the judges'. */
  cost: number;
  tokens: number;
  /** Of the cases that expect something of steps or tools, the share where it held. */
  tool_accuracy: number | null;
  /** How many cases failed for each reason, the commonest first. */
  reasons: { reason: string; cases: number }[];
}

/** What a person made of an evaluation. It never moves the gate. */
export interface Review {
  verdict: "approved" | "rejected";
  note: string;
  by: string;
  /** ISO 8601. */
  at: string;
}

export interface EvaluationSummary extends Figures {
  id: string;
  suite: string;
  workflow: string;
  /** That of the tests, relative to the project. */
  file: string;
  /** ISO 8601. */
  created_at: string;
  /** The workflow's behaviour hash. */
  hash: string;
  /** The model that was put in place of the workflow's own. */
  model?: string;
  mock: boolean;
  /** Its answers came from recordings, so it opens no gate of a version. */
  replayed?: boolean;
  repeat: number;
  gate: number;
  gate_passed: boolean;
  review?: Review;
}

export interface EvaluatedCase extends CaseResult {
  tags: string[];
  /** The case as it was written then, masked. */
  definition: Json;
}

export interface Evaluation extends EvaluationSummary {
  cases: EvaluatedCase[];
}

/** The lists hold ids of cases. */
export interface Comparison {
  before: string;
  after: string;
  same_behaviour: boolean;
  fixed: string[];
  regressed: string[];
  added: string[];
  removed: string[];
  /** In both, but written differently, so a change of status may be the case's own doing. */
  edited: string[];
  /** After, less before. */
  changes: Pick<Figures, "pass_rate" | "p95_ms" | "cost">;
}

export function figuresOf(cases: CaseResult[]): Figures {
  const passed = cases.filter(({ status }) => status === "passed").length;
  const durations = cases
    .flatMap(({ repeats, duration_ms }) => repeats?.durations_ms ?? duration_ms)
    .sort((one, other) => one - other);
  const usages = cases.map(({ repeats, usage }) => repeats?.usage ?? usage);
  const calls = cases.flatMap(({ calls_right }) => calls_right ?? []);
  const reasons = cases.flatMap(({ failures }) => [
    ...new Set(failures.map(({ code, assertion }) => code ?? assertion)),
  ]);
  return {
    passed,
    failed: cases.length - passed,
    pass_rate: passed / cases.length,
    p95_ms: durations[Math.ceil(durations.length * 0.95) - 1] ?? 0,
    cost: usages.reduce((sum, { cost }) => sum + cost, 0),
    tokens: usages.reduce((sum, { total_tokens }) => sum + total_tokens, 0),
    tool_accuracy: calls.length === 0 ? null : calls.filter(Boolean).length / calls.length,
    reasons: Array.from(Map.groupBy(reasons, String), ([reason, { length }]) => ({
      reason,
      cases: length,
    })).sort((one, other) => other.cases - one.cases),
  };
}

/** In the order of the tags' names. */
export function figuresByTag({ cases }: Evaluation): Map<string, Figures> {
  const tagged = cases.flatMap((one) => [...new Set(one.tags)].map((tag) => ({ tag, one })));
  const groups = [...Map.groupBy(tagged, ({ tag }) => tag)].sort(([one], [other]) =>
    one.localeCompare(other),
  );
  return new Map(groups.map(([tag, group]) => [tag, figuresOf(group.map(({ one }) => one))]));
}

export function compare(before: Evaluation, after: Evaluation): Comparison {
  const earlier = new Map(before.cases.map((one) => [one.id, one]));
  const kept = new Set(after.cases.map(({ id }) => id));
  const where = (test: (now: EvaluatedCase, then: EvaluatedCase | undefined) => boolean): string[] =>
    after.cases.filter((now) => test(now, earlier.get(now.id))).map(({ id }) => id);
  return {
    before: before.id,
    after: after.id,
    same_behaviour: before.hash === after.hash,
    fixed: where((now, then) => then?.status === "failed" && now.status === "passed"),
    regressed: where((now, then) => then?.status === "passed" && now.status === "failed"),
    added: where((_now, then) => !then),
    removed: [...earlier.keys()].filter((id) => !kept.has(id)),
    edited: where(
      (now, then) => then !== undefined && JSON.stringify(now.definition) !== JSON.stringify(then.definition),
    ),
    changes: {
      pass_rate: after.pass_rate - before.pass_rate,
      p95_ms: after.p95_ms - before.p95_ms,
      cost: after.cost - before.cost,
    },
  };
}

/** Rounded down, so that 100% means all. */
export function formatShare(share: number): string {
  return `${Math.floor(share * 1000 + 1e-6) / 10}%`;
}

export function shortHash(hash: string): string {
  return hash.slice(0, 8);
}

export function formatChanges({ changes }: Comparison): Record<keyof Comparison["changes"], string> {
  const signed = (change: number, format: (size: number) => string): string =>
    Math.abs(change) < 1e-12 ? "no change" : `${change > 0 ? "+" : "−"}${format(Math.abs(change))}`;
  return {
    pass_rate: signed(changes.pass_rate, (size) => formatShare(size).replace("%", " points")),
    p95_ms: signed(changes.p95_ms, formatDuration),
    cost: signed(changes.cost, formatCost),
  };
}
