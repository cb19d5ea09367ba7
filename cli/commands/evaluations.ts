import { UserError } from "../../language/problems.ts";
import {
  compare as compared,
  type Evaluation,
  type EvaluationSummary,
  type Review,
} from "../../protocol/evaluation.ts";
import { localHost } from "../../runner/host.ts";
import { type Evaluations, evaluationsIn, withEvaluations } from "../../runner/store/evaluations.ts";
import { comparisonText, evaluationsText, failureLines, listText } from "../evaluation-text.ts";
import { rootsWithStores, type StoreOptions } from "../find-store.ts";
import { EXIT, type ExitCode, harmless, type Printing, print, printJson } from "../output.ts";

type Options = StoreOptions & Printing;

function show(options: Printing, value: unknown, text: () => string): void {
  if (options.json) printJson(value);
  else print(harmless(text(), process.stdout));
}

async function withStoreOf<Result>(
  id: string,
  options: Options,
  work: (stored: Evaluations) => Promise<Result>,
): Promise<Result> {
  for await (const root of rootsWithStores(options))
    if ((await evaluationsIn(root)).some((one) => one.id === id)) return withEvaluations(root, work);
  throw new UserError(
    `No evaluation "${id}" is stored here. "agentgraph evaluations" lists them, and --project names another folder.`,
  );
}

function read(id: string, options: Options): Promise<Evaluation> {
  return withStoreOf(id, options, (stored) => stored.read(id));
}

export async function evaluations(
  id: string | undefined,
  caseId: string | undefined,
  options: Options,
): Promise<ExitCode> {
  if (id === undefined) {
    const all: EvaluationSummary[] = [];
    for await (const root of rootsWithStores(options)) all.push(...(await evaluationsIn(root)));
    all.sort((one, other) => Date.parse(other.created_at) - Date.parse(one.created_at));
    show(options, all, () =>
      all.length === 0 ? 'No evaluations yet. "agentgraph evaluate" makes one.' : listText(all),
    );
    return EXIT.success;
  }
  const evaluation = await read(id, options);
  if (caseId === undefined) show(options, evaluation, () => evaluationsText([evaluation]));
  else {
    const trace = await withStoreOf(id, options, (stored) => stored.trace(id, caseId));
    const one = evaluation.cases.find((other) => other.id === caseId);
    const scores =
      one?.scores?.map(
        ({ criterion, score, model, reason }) => `${criterion}: ${score}, by ${model}. ${reason}`,
      ) ?? [];
    show(options, { ...one, trace }, () => [trace, ...scores, ...(one ? failureLines(one) : [])].join("\n"));
  }
  return EXIT.success;
}

export async function compare(beforeId: string, afterId: string, options: Options): Promise<ExitCode> {
  const [before, after] = [await read(beforeId, options), await read(afterId, options)];
  const comparison = compared(before, after);
  show(options, comparison, () => comparisonText(comparison, before, after));
  return comparison.regressed.length > 0 ? EXIT.failed : EXIT.success;
}

export async function review(
  id: string,
  options: Options & { verdict: Review["verdict"]; note?: string },
): Promise<ExitCode> {
  const { verdict, note = "" } = options;
  const saved = await withStoreOf(id, options, (stored) =>
    stored.review(id, { verdict, note, by: localHost().user }),
  );
  show(options, saved, () => `${id} is ${verdict} by ${saved.by}. Its gate stays as it was.`);
  return EXIT.success;
}
