import * as fs from "node:fs/promises";
import { resolve } from "node:path";
import { loadProject } from "../../language/project/load.ts";
import { workflowIn } from "../../language/project/snapshot.ts";
import { formatRef, refOf } from "../../language/versions/reference.ts";
import { shortHash } from "../../protocol/evaluation.ts";
import { type Rollout, rolloutText } from "../../protocol/versions.ts";
import { localHost, openFile } from "../../runner/host.ts";
import { type DeployOptions, deploy as deployVersion, rollBack } from "../../runner/versions/deploy.ts";
import { diffSnapshots } from "../../runner/versions/diff.ts";
import { GateClosed } from "../../runner/versions/gate.ts";
import { historyOf, type VersionSummary } from "../../runner/versions/history.ts";
import { snapshotNamed } from "../../runner/versions/named.ts";
import { publish as publishWorkflow } from "../../runner/versions/publish.ts";
import { rootOf, snapshotAt, versionAt, type VersionOptions } from "../find-version.ts";
import {
  EXIT,
  type ExitCode,
  harmless,
  type Printing,
  print,
  printJson,
  printRefusal,
  shownPath,
} from "../output.ts";

async function report<Result>(
  work: Promise<Result>,
  { json }: Printing,
  describe: (result: Result) => string,
): Promise<ExitCode> {
  try {
    if (json) printJson(await work);
    else print(describe(await work));
    return EXIT.success;
  } catch (error) {
    if (!(error instanceof GateClosed)) throw error;
    printRefusal(error);
    return EXIT.failed;
  }
}

export async function publish(
  path: string,
  options: Printing & { workflow?: string; requireEvaluation?: boolean },
): Promise<ExitCode> {
  const host = localHost();
  const { project, file } = await openFile(resolve(path), process.cwd(), host);
  const workflow = workflowIn(file, project, options.workflow);
  return report(publishWorkflow(workflow, project, host, options), options, (done) => {
    const news = done.created
      ? `Published ${formatRef(done)} as ${shownPath(done.file)}.`
      : `${formatRef(done)} has this behaviour already.`;
    return `${news} It cites ${done.evaluated ? "a" : "no"} passing evaluation.`;
  });
}

function deployedText(rollout: Rollout): string {
  return `${rolloutText(rollout)} ${rollout.changed ? "Wrote" : "No change to"} ${shownPath(rollout.file)}.`;
}

export async function deploy(
  text: string,
  options: DeployOptions & VersionOptions & Printing,
): Promise<ExitCode> {
  const { root, ref } = (await versionAt(text, options)) ?? { root: await rootOf(options), ref: refOf(text) };
  return report(deployVersion(root, ref, options), options, deployedText);
}

export async function rollback(name: string, options: VersionOptions & Printing): Promise<ExitCode> {
  return report(rollBack(await rootOf(options), name), options, deployedText);
}

function summaryLine(summary: VersionSummary): string {
  if ("refused" in summary) return `${formatRef(summary)}  ${summary.refused}`;
  const { hash, published_at, author, git, evaluated, weight } = summary;
  return [
    formatRef(summary),
    shortHash(hash),
    `${published_at.slice(0, 16).replace("T", " ")} UTC`,
    author,
    git && `git ${shortHash(git.revision)}${git.dirty ? " with changes" : ""}`,
    evaluated && "evaluated",
    weight !== null && `serves ${weight}%`,
  ]
    .filter(Boolean)
    .join("  ");
}

export async function versions(
  name: string | undefined,
  options: VersionOptions & Printing,
): Promise<ExitCode> {
  const history = await historyOf(await loadProject(fs, await rootOf(options), process.env), name);
  const lines = [
    ...history.versions.map(summaryLine),
    ...history.refusals.map((refusal) => `Not served: ${refusal.reason}`),
  ];
  if (options.json) printJson(history);
  else
    print(
      harmless(
        lines.join("\n") || `No version${name ? ` of "${name}"` : ""} is published here.`,
        process.stdout,
      ),
    );
  return history.refusals.length > 0 || history.versions.some((one) => "refused" in one)
    ? EXIT.failed
    : EXIT.success;
}

/** Without `after`, the draft of the same name. */
export async function diff(
  before: string,
  after: string | undefined,
  options: VersionOptions & Printing,
): Promise<ExitCode> {
  const host = localHost();
  const { project, snapshot: old } = await snapshotAt(before, options, host);
  const now =
    after === undefined
      ? await snapshotNamed(old.name, project)
      : (await snapshotAt(after, { ...options, workflow: old.name }, host)).snapshot;
  return report(diffSnapshots(old, now, project, host), options, ({ changes, same_behaviour }) =>
    harmless(
      [
        ...changes.map(({ patch }) => patch),
        `The behaviour ${same_behaviour ? "is the same" : "differs"}.`,
      ].join("\n"),
      process.stdout,
    ),
  );
}
