import * as fs from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../language/problems.ts";
import { behaviourHash } from "../../language/project/behaviour.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { STEP_REGISTRY_VERSION } from "../../language/steps/registry.ts";
import { sealed, type Version } from "../../language/versions/file.ts";
import { listVersions, readVersion, refusalOf } from "../../language/versions/read.ts";
import { type VersionRef, versionPath } from "../../language/versions/reference.ts";
import type { Publication } from "../../protocol/versions.ts";
import { type Host, snapshotOf } from "../host.ts";
import { exclusively, writeWhole } from "./changes.ts";
import { refuseCredentials, refuseImplicitMock } from "./fitness.ts";
import { vouchFor } from "./gate.ts";
import { provenanceOf } from "./provenance.ts";

export interface PublishOptions {
  requireEvaluation?: boolean;
  /** The files, from the project's folder, whose text came from an editor and not from the disk. */
  unsaved?: string[];
}

/** An altered file is passed over, but keeps its number. */
async function withHash(hash: string, refs: VersionRef[], root: string): Promise<Version | undefined> {
  for (const ref of refs.toReversed()) {
    // Verifying a version costs far more than reading it.
    if (!(await fs.readFile(join(root, versionPath(ref)), "utf8").catch(() => "")).includes(hash)) continue;
    const version = await readVersion(fs, root, ref).catch(refusalOf);
    if (!(version instanceof UserError) && version.hash === hash) return version;
  }
  return undefined;
}

/** Gives the version that has the workflow's behaviour, which it writes if there is none. */
export async function publish(
  workflow: Document,
  project: Project,
  host: Host,
  options: PublishOptions = {},
): Promise<Publication> {
  const { root } = project;
  const snapshot = await snapshotOf(workflow, project);
  refuseImplicitMock(snapshot);
  await refuseCredentials(snapshot, project, host);
  const { name } = snapshot;
  const hash = behaviourHash(snapshot);
  const provenance = await provenanceOf(snapshot, root, host, options.unsaved);
  const isGated = options.requireEvaluation || project.settings.require_evaluation;

  return exclusively(root, async () => {
    // Names that differ only in case share their numbers, as they would share their files on most desktops.
    const taken = (await listVersions(fs, root)).filter(
      (ref) => ref.name.toLowerCase() === name.toLowerCase(),
    );
    const existing = await withHash(hash, taken, root);
    const version: Version = existing ?? {
      name,
      version: Math.max(0, ...taken.map((ref) => ref.version)) + 1,
      hash,
      step_registry: STEP_REGISTRY_VERSION,
      published_at: new Date().toISOString(),
      ...provenance,
      snapshot,
    };
    // A citation that outlived a deleted version is not about this one.
    if (!existing) await fs.rm(join(root, versionPath(version, ".evaluation")), { force: true });
    const file = join(root, versionPath(version));
    const evaluated = await vouchFor(version, project, isGated ? snapshot.file : undefined);
    if (!existing) await writeWhole(file, sealed(version));
    return { name: version.name, version: version.version, hash, file, created: !existing, evaluated };
  });
}
