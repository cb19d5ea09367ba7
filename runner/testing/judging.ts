import { DEFAULT_MIN_SCORE, type JudgeSpec } from "../../language/documents/tests.ts";
import { asList, type Json, toText, valueAt } from "../../language/json.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import type { Score } from "../../protocol/results.ts";
import type { RunState } from "../../protocol/run-state.ts";
import { mockCannotJudge } from "../agents/judge.ts";
import type { Masker } from "../secrets/mask.ts";
import type { Unmet } from "./assertions.ts";
import { type Exchange, GRADES, materialFor, RUBRIC_VERSION, rubricFor } from "./rubric.ts";
import type { Subject } from "./turns.ts";

/** The reason comes first, so that the model has thought before it grades. */
const VERDICT = {
  type: "object",
  properties: { reason: { type: "string" }, grade: { type: "integer", enum: GRADES } },
  required: ["reason", "grade"],
  additionalProperties: false,
};

/** A judge is a workflow of one step, so it has the engine's retries, fallbacks and time limits. */
export function judgeWorkflow(model: string, models: Snapshot["models"], tested: Snapshot): Snapshot {
  const agent = {
    model,
    system: "{{ input.rubric }}",
    prompt: "{{ input.material }}",
    output: { schema: VERDICT },
    retry: { attempts: 3, on: ["rate_limit", "server_error"] },
  };
  return {
    name: "judge",
    spec: { steps: [{ id: "judge", kind: "Agent", agent }] },
    file: tested.file,
    settings: tested.settings,
    models,
    connections: {},
    stepLines: {},
    files: {},
    workflows: {},
    callees: [],
  };
}

export interface Judge extends Subject {
  run(input: Json): Promise<RunState>;
}

async function scoreOf(
  criterion: string,
  spec: JudgeSpec,
  material: string,
  judge: Judge,
): Promise<Score | { fault: string }> {
  const state = await judge.run({ rubric: rubricFor(criterion), material });
  if (state.mockModel) return { fault: mockCannotJudge(spec.model ?? "default") };
  if (state.status !== "completed") {
    const why =
      state.error?.code === "parse_error"
        ? "Its reply must be JSON with a reason, a grade from 1 to 5 and nothing else."
        : state.error?.message;
    return { fault: judge.resources.masker.text(`The judge gave no verdict. ${why}`) };
  }
  // A fallback may have answered.
  const name = toText(valueAt(state.visits.get("judge")?.request, ["model"]));
  const answered = judge.snapshot.models[name]?.spec;
  const score = (Number(valueAt(state.output, ["grade"])) - 1) / (GRADES.length - 1);
  return {
    criterion,
    score,
    passed: score >= (spec.min_score ?? DEFAULT_MIN_SCORE),
    reason: toText(valueAt(state.output, ["reason"])),
    model: `${answered?.provider}/${answered?.model}`,
    rubric_version: RUBRIC_VERSION,
  };
}

/** Scores each criterion by a call of its own, so that one cannot colour another. Without a verdict, the case fails. */
export async function judged(
  spec: JudgeSpec,
  exchange: Exchange,
  judge: Judge,
  masker: Masker,
): Promise<{ scores: Score[]; unmet: Unmet[] }> {
  const scores: Score[] = [];
  const unmet: Unmet[] = [];
  for (const [index, criterion] of asList(spec.criteria).entries()) {
    const path = ["judge", "criteria", ...(Array.isArray(spec.criteria) ? [index] : [])];
    const common = {
      path,
      expected: `a score of at least ${spec.min_score ?? DEFAULT_MIN_SCORE} for ${criterion}`,
      actual: exchange.reply,
    };
    // The judge may be at another provider than the workflow's credentials are for.
    const material = masker.text(materialFor(criterion, spec, exchange), "credentials");
    const verdict = await scoreOf(criterion, spec, material, judge);
    if ("fault" in verdict) {
      unmet.push({ ...common, code: "judge_unavailable", message: `${verdict.fault} (judge_unavailable)` });
      break;
    }
    const { score, passed, reason } = verdict;
    scores.push({ ...verdict, reason: masker.text(reason) });
    if (!passed)
      unmet.push({ ...common, message: `The judge scores ${score} for "${criterion}". ${reason}` });
  }
  return { scores, unmet };
}
