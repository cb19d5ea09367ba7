import * as fs from "node:fs/promises";
import { UserError } from "../../language/problems.ts";
import type { Project } from "../../language/project/project.ts";
import type { Version } from "../../language/versions/file.ts";
import { listVersions, readCitation, readVersion, refusalOf } from "../../language/versions/read.ts";
import type { VersionRef } from "../../language/versions/reference.ts";
import { deployedIn, type Refusal } from "./deployed.ts";

export type VersionSummary =
  | (Omit<Version, "snapshot"> & {
      evaluated: boolean;
      /** Its percentage of sessions. Null unless it is deployed. */
      weight: number | null;
    })
  | (VersionRef & { refused: string });

/** Every version, or those of one workflow, oldest first, and the Deployments that would not be served. */
export async function historyOf(
  project: Project,
  name?: string,
): Promise<{ versions: VersionSummary[]; refusals: Refusal[] }> {
  const { root } = project;
  const { workflows, refusals } = await deployedIn(project);
  const summaryOf = async (ref: VersionRef): Promise<VersionSummary> => {
    const version = await readVersion(fs, root, ref);
    const { snapshot: _snapshot, ...facts } = version;
    const served = workflows
      .find((one) => one.name === ref.name)
      ?.versions.find((one) => one?.version === ref.version);
    return {
      ...facts,
      evaluated: Boolean(await readCitation(fs, root, version)),
      weight: served?.weight ?? null,
    };
  };
  const isWanted = (one: { name: string }): boolean => name === undefined || one.name === name;
  const versions: VersionSummary[] = [];
  for (const ref of (await listVersions(fs, root)).filter(isWanted)) {
    const summary = await summaryOf(ref).catch(refusalOf);
    versions.push(summary instanceof UserError ? { ...ref, refused: summary.message } : summary);
  }
  return { versions, refusals: refusals.filter(isWanted) };
}
