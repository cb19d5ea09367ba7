/** What a project's Deployments ask to be served. */
import { hash } from "node:crypto";
import * as fs from "node:fs/promises";
import type { DeploymentSpec } from "../../language/documents/deployment.ts";
import { isError, UserError } from "../../language/problems.ts";
import { checkFile, formatReport, refuseErrorsIn, reportOf } from "../../language/project/check.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { readCitation, readVersion, refusalOf } from "../../language/versions/read.ts";
import { formatRef } from "../../language/versions/reference.ts";
import { refuseImplicitMock } from "./fitness.ts";
import { runnable } from "./named.ts";

export interface DeployedVersion {
  version: number;
  hash: string;
  snapshot: Snapshot;
  /** The percentage of sessions that it gets. */
  weight: number;
}

export interface DeployedWorkflow {
  name: string;
  /** The main version, then the canary if there is one. Their weights add up to 100. */
  versions: [DeployedVersion, DeployedVersion?];
}

export interface Refusal {
  /** Empty if a file is too broken to tell. */
  name: string;
  /** That of the Deployment, relative to the project. */
  file: string;
  reason: string;
}

export interface Deployed {
  workflows: DeployedWorkflow[];
  refusals: Refusal[];
}

/** Throws a `UserError` for a version that may not be served here. */
export type Admit = (snapshot: Snapshot) => void;

/** Refuses while the project's settings are broken, since they may be what asks for the gate. */
export function isGated(spec: DeploymentSpec, project: Project): boolean {
  refuseErrorsIn(project.settingsDocument, project);
  return Boolean(spec.require_evaluation || project.settings.require_evaluation);
}

async function deployedBy(document: Document, project: Project, admit?: Admit): Promise<DeployedWorkflow> {
  refuseErrorsIn(document, project);
  const { name } = document;
  const spec = document.validSpec as DeploymentSpec;
  const { version: main, canary } = spec;
  const weighed = async (version: number, weight: number): Promise<DeployedVersion> => {
    const found = await readVersion(fs, project.root, { name, version });
    refuseImplicitMock(found.snapshot);
    admit?.(found.snapshot);
    if (isGated(spec, project) && !(await readCitation(fs, project.root, found))) {
      const ref = formatRef(found);
      throw new UserError(
        `${ref} cites no passing evaluation. Run "agentgraph evaluate ${ref}", then deploy it.`,
      );
    }
    return { version, hash: found.hash, snapshot: runnable(found, project), weight };
  };
  const first = await weighed(main, 100 - (canary?.weight ?? 0));
  return { name, versions: canary ? [first, await weighed(canary.version, canary.weight)] : [first] };
}

/** Files that mention a Deployment, but are too broken to yield one. */
export function hiddenDeployments(project: Project): Refusal[] {
  return [...project.files.values()].flatMap((file) => {
    const isHiding =
      file.mayHold.has("Deployment") &&
      (file.fault ?? file.documents.some(({ kind }) => !kind)) &&
      !file.documents.some(({ kind }) => kind === "Deployment");
    const problem = isHiding ? checkFile(file, project).find(isError) : undefined;
    const reason = problem && formatReport(reportOf(file, problem));
    return reason ? { name: "", file: project.relative(file.path), reason } : [];
  });
}

/** A Deployment with any fault is refused whole, and stops no other. Load the project again to see changes. */
export async function deployedIn(project: Project, admit?: Admit): Promise<Deployed> {
  const deployed: Deployed = { workflows: [], refusals: hiddenDeployments(project) };
  const enabled = project.documentsOf("Deployment").filter((document) => document.enabled);
  for (const [name, documents] of Map.groupBy(enabled, (document) => document.name)) {
    // Of two with one name, the checker reports the later.
    const document = documents.at(-1) as Document;
    const outcome = await deployedBy(document, project, admit).catch(refusalOf);
    if (outcome instanceof UserError)
      deployed.refusals.push({ name, file: project.relative(document.file.path), reason: outcome.message });
    else deployed.workflows.push(outcome);
  }
  return deployed;
}

/**
 * The same session gets the same version in every process, with no state kept. Raising the weight only moves
 * sessions to the canary, and each new canary tries other sessions. A run with no session gives its own id.
 */
export function versionFor(
  { name, versions: [main, canary] }: DeployedWorkflow,
  session: string,
): DeployedVersion {
  if (!canary) return main;
  const digest = hash("sha256", JSON.stringify([name, canary.version, session]), "buffer");
  return (digest.readUInt32BE() / 2 ** 32) * 100 < canary.weight ? canary : main;
}
