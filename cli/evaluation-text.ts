import {
  type Comparison,
  type EvaluatedCase,
  type Evaluation,
  type EvaluationSummary,
  type Figures,
  figuresByTag,
  formatChanges,
  formatShare,
  shortHash,
} from "../protocol/evaluation.ts";
import { formatCost, formatDuration } from "../protocol/trace-text.ts";
import { table } from "./output.ts";

const MOST_LISTED = 50;

function rate({ pass_rate, passed, failed }: Figures): string {
  return `${formatShare(pass_rate)} (${passed} of ${passed + failed})`;
}

function modelOf({ model, mock, replayed }: EvaluationSummary): string {
  return [model, mock && "mock model", replayed && "replayed"].filter(Boolean).join(" · ");
}

function shortened(lines: string[]): string[] {
  return lines.length > MOST_LISTED
    ? [...lines.slice(0, MOST_LISTED), `and ${lines.length - MOST_LISTED} more; --json has them all`]
    : lines;
}

function mark({ status, repeats }: EvaluatedCase): string {
  return `${status === "passed" ? "✓" : "✗"}${repeats ? ` ${repeats.passed} of ${repeats.total}` : ""}`;
}

export function listText(all: EvaluationSummary[]): string {
  return table([
    ["EVALUATION", "CREATED", "TESTS", "BEHAVIOUR", "PASSED", "GATE", "REVIEW", "MODEL"],
    ...all.map((one) => [
      one.id,
      one.created_at.replace(/\.\d+/, ""),
      one.suite,
      shortHash(one.hash),
      rate(one),
      one.gate_passed ? "passed" : "failed",
      one.review?.verdict ?? "",
      modelOf(one),
    ]),
  ]);
}

/** One column for each. Rows with nothing to say are left out. */
function figuresText(all: Evaluation[]): string {
  const byTag = all.map(figuresByTag);
  const tags = [...new Set(byTag.flatMap((figures) => [...figures.keys()]))];
  const row = (label: string, cell: (one: Evaluation, index: number) => string): string[] => [
    label,
    ...all.map(cell),
  ];
  const rows = [
    row("Evaluation", ({ id }) => id),
    row("Tests", ({ suite }) => suite),
    row("Model", modelOf),
    row("Behaviour", ({ hash }) => shortHash(hash)),
    row("Passed", rate),
    ...tags.map((tag) =>
      row(`  ${tag}`, (_one, index) => {
        const figures = byTag[index]?.get(tag);
        return figures ? rate(figures) : "";
      }),
    ),
    row(
      "Gate",
      ({ gate, gate_passed }) => `${gate_passed ? "passed" : "failed"} (needs ${formatShare(gate)})`,
    ),
    row("P95 latency", ({ p95_ms }) => formatDuration(p95_ms)),
    row("Tokens", ({ tokens }) => String(tokens)),
    row("Cost", ({ cost }) => formatCost(cost)),
    row("Tool accuracy", ({ tool_accuracy: share }) => (share === null ? "" : formatShare(share))),
    row("Failures", ({ reasons }) => reasons.map(({ reason, cases }) => `${reason} ${cases}`).join(", ")),
    row("Review", ({ review }) => (review ? `${review.verdict} by ${review.by}` : "")),
    row("Note", ({ review }) => review?.note.replaceAll(/\s+/g, " ") ?? ""),
  ];
  return table(rows.filter((cells) => cells.slice(1).some(Boolean)));
}

export function failureLines(one: EvaluatedCase): string[] {
  return one.failures.map(
    ({ file, line, message }) =>
      `${file}:${line}: ${one.id}: ${message}${one.repeats ? ` It passed ${one.repeats.passed} of ${one.repeats.total}.` : ""}`,
  );
}

/** Evaluations of the same cases. One alone shows why its cases failed, and several show on which models. */
export function evaluationsText(all: Evaluation[]): string {
  const cases = all[0]?.cases ?? [];
  const failing = cases
    .map((_one, index) => all.map((one) => one.cases[index] as EvaluatedCase))
    .filter((results) => results.some(({ status }) => status === "failed"));
  const marks = (): string[] =>
    table([
      ["FAILING CASE", ...all.map(({ model = "" }) => model)],
      ...failing.map((results) => [results[0]?.id ?? "", ...results.map(mark)]),
    ]).split("\n");
  const details = all.length === 1 ? cases.flatMap(failureLines) : marks();
  return [figuresText(all), ...(failing.length > 0 ? ["", ...shortened(details)] : [])].join("\n");
}

export function comparisonText(comparison: Comparison, before: Evaluation, after: Evaluation): string {
  const changes = formatChanges(comparison);
  const lists = {
    Regressed: comparison.regressed,
    Fixed: comparison.fixed,
    Added: comparison.added,
    Removed: comparison.removed,
    Edited: comparison.edited,
  };
  return [
    figuresText([before, after]),
    "",
    `Pass rate: ${changes.pass_rate}. P95 latency: ${changes.p95_ms}. Cost: ${changes.cost}.`,
    ...(comparison.same_behaviour ? ["The workflow is the same in both."] : []),
    ...Object.entries(lists).flatMap(([label, ids]) =>
      ids.length > 0 ? `${label} (${ids.length}): ${shortened(ids).join(", ")}` : [],
    ),
  ].join("\n");
}
