import { resolve } from "node:path";
import { workflowIn } from "../../language/project/snapshot.ts";
import { formatRef, refOf } from "../../language/versions/reference.ts";
import type { Rollout } from "../../protocol/versions.ts";
import { localHost, openFile } from "../../runner/host.ts";
import { type DeployOptions, deploy as deployVersion, rollBack } from "../../runner/versions/deploy.ts";
import { GateClosed } from "../../runner/versions/deployed.ts";
import { publish as publishWorkflow } from "../../runner/versions/publish.ts";
import { rootOf, type VersionOptions } from "../find-version.ts";
import { EXIT, type ExitCode, type Printing, print, printJson, printRefusal, shownPath } from "../output.ts";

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

export async function publish(path: string, options: Printing & { workflow?: string }): Promise<ExitCode> {
  const host = localHost();
  const { project, file } = await openFile(resolve(path), process.cwd(), host);
  const workflow = workflowIn(file, project, options.workflow);
  return report(publishWorkflow(workflow, project, host), options, (done) =>
    done.created
      ? `Published ${formatRef(done)} as ${shownPath(done.file)}. Commit that file.`
      : `${formatRef(done)} has this behaviour already.`,
  );
}

function rolloutText(rollout: Rollout): string {
  const { name, canary, changed, file } = rollout;
  const served = canary
    ? `${formatRef({ name, ...canary })} gets ${canary.weight}% of sessions, and ${formatRef(rollout)} the rest`
    : `${formatRef(rollout)} gets every session`;
  return `${served}. ${changed ? "Wrote" : "No change to"} ${shownPath(file)}.`;
}

export async function deploy(
  text: string,
  options: DeployOptions & VersionOptions & Printing,
): Promise<ExitCode> {
  return report(deployVersion(await rootOf(options), refOf(text), options), options, rolloutText);
}

export async function rollback(name: string, options: VersionOptions & Printing): Promise<ExitCode> {
  return report(rollBack(await rootOf(options), name), options, rolloutText);
}
