import * as fs from "node:fs/promises";
import { addAbortListener } from "node:events";
import { resolve } from "node:path";
import { UserError } from "../language/problems.ts";
import { checkFile, reportOf } from "../language/project/check.ts";
import { loadProject, projectRootOf } from "../language/project/load.ts";
import type { Project } from "../language/project/project.ts";
import { refOf } from "../language/versions/reference.ts";
import { evaluate } from "../runner/evaluation/evaluate.ts";
import { type Host, localHost } from "../runner/host.ts";
import { Runs } from "../runner/runs.ts";
import { Suite } from "../runner/testing/suite.ts";
import { deploy, rollBack } from "../runner/versions/deploy.ts";
import { putUnderTest, snapshotNamed, testsOf, workflowNamed } from "../runner/versions/named.ts";
import { publish } from "../runner/versions/publish.ts";
import type * as api from "./api.ts";

async function withRuns(
  root: string,
  host: Host,
  { onEvent, signal }: api.Watching,
  work: (runs: Runs) => Promise<api.RunResult>,
): Promise<api.RunResult> {
  signal?.throwIfAborted();
  const runs: Runs = await Runs.open(root, host, (_runId, event) => {
    // A signal that came before the run was under way found nothing to cancel.
    if (signal?.aborted) queueMicrotask(() => runs.cancelAll());
    // Outside the engine's call, where the caller's own error would be taken for a step's.
    if (onEvent) queueMicrotask(() => onEvent(event));
  });
  const listener = signal && addAbortListener(signal, () => runs.cancelAll());
  try {
    return await work(runs);
  } finally {
    listener?.[Symbol.dispose]();
    await runs.close();
  }
}

async function evaluateAll(
  name: string,
  project: Project,
  host: Host,
  { concurrency, repeat, allowSideEffects, signal }: api.EvaluateOptions,
): Promise<api.Evaluation[]> {
  for (const [option, count = 1] of Object.entries({ concurrency, repeat }))
    if (!Number.isInteger(count) || count < 1)
      throw new UserError(`"${option}" must be a whole number, 1 or more.`);
  const documents = name.includes("@")
    ? await putUnderTest(refOf(name), project)
    : testsOf(workflowNamed(name, project).name, project);
  if (documents.length === 0) throw new UserError(`No Tests document is for "${name}".`);
  const evaluations: api.Evaluation[] = [];
  for (const suite of await Promise.all(documents.map((tests) => Suite.of(tests, project, host)))) {
    const evaluation = await evaluate(suite, project, { concurrency, repeat, allowSideEffects, signal });
    if (!evaluation) throw signal?.reason;
    evaluations.push(evaluation);
  }
  return evaluations;
}

export const load: typeof api.load = async (folder = ".", { environment, user } = {}) => {
  const stats = await fs.stat(folder).catch(() => undefined);
  if (!stats?.isDirectory()) throw new UserError(`${folder} does not exist, or is not a folder.`);
  const root = await projectRootOf(fs, resolve(folder), undefined);
  const local = localHost();
  const host = { environment: environment ?? local.environment, user: user ?? local.user };
  const read = (): Promise<Project> => loadProject(fs, root, host.environment);
  return {
    root,
    async check() {
      const project = await read();
      return [...project.files.values()]
        .sort((one, other) => (one.path < other.path ? -1 : 1))
        .flatMap((file) => checkFile(file, project).map((problem) => reportOf(file, problem)));
    },
    async run(workflow, { input, session, allowSideEffects, ...watching } = {}) {
      const snapshot = await snapshotNamed(workflow, await read());
      return withRuns(root, host, watching, (runs) =>
        runs.start(snapshot, { input, session, allowSideEffects }),
      );
    },
    async decide(approvalId, decision, { comment, values, ...watching } = {}) {
      if (!["approved", "rejected"].includes(decision))
        throw new UserError('A decision is "approved" or "rejected".');
      return withRuns(root, host, watching, (runs) => runs.decide(approvalId, decision, comment, values));
    },
    evaluate: async (workflow, options = {}) => evaluateAll(workflow, await read(), host, options),
    async publish(workflow, options) {
      const project = await read();
      return publish(workflowNamed(workflow, project), project, host, options);
    },
    deploy: async (version, options) => deploy(root, refOf(version), options),
    rollback: (workflow) => rollBack(root, workflow),
  };
};
