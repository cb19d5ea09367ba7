import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import ignore from "ignore";
import type { DeploymentSpec } from "../../language/documents/deployment.ts";
import type { JsonObject } from "../../language/json.ts";
import { UserError } from "../../language/problems.ts";
import { checkDocument, refuseErrors } from "../../language/project/check.ts";
import type { Document } from "../../language/project/document.ts";
import { loadProject } from "../../language/project/load.ts";
import type { Project } from "../../language/project/project.ts";
import { SourceFile } from "../../language/project/source-file.ts";
import { didYouMean, quoteAll } from "../../language/suggest.ts";
import { readVersion } from "../../language/versions/read.ts";
import { formatRef, type VersionRef } from "../../language/versions/reference.ts";
import { applyEdits, lineBreakOf, writeScalar } from "../../language/yaml/edits.ts";
import { rewrite } from "../../language/yaml/rewrite.ts";
import type { Rollout } from "../../protocol/versions.ts";
import { exclusively, writeWhole } from "./changes.ts";
import { hiddenDeployments, isGated } from "./deployed.ts";
import { vouchFor } from "./gate.ts";

const DEPLOYMENTS_FILE = "deployments.agent.yaml";
const KEPT_PREVIOUS = 10;

export interface DeployOptions {
  /** Deploys it beside the current version, for this percentage of sessions. */
  canary?: number;
  /** Stays in the document, and so holds for later versions too. */
  requireEvaluation?: boolean;
}

function deploymentOf(name: string, project: Project): Document | undefined {
  const named = project.documentsOf("Deployment").filter((document) => document.name === name);
  const enabled = named.filter((document) => document.enabled);
  if (enabled.length > 1) {
    const files = quoteAll(enabled.map(({ file }) => project.relative(file.path)));
    throw new UserError(`"${name}" has more than one Deployment, in ${files}. Keep only one.`);
  }
  const found = enabled[0] ?? named[0];
  // What is missing or altered among its versions must not keep it from being pointed at a sound one.
  for (const document of found ? [found] : project.documentsOf("Deployment").filter((one) => one.name === ""))
    if (!document.validSpec || document.name === "")
      refuseErrors(document.file, checkDocument(document, project));
  const [hidden] = found ? [] : hiddenDeployments(project);
  if (hidden) throw new UserError(hidden.reason);
  return found;
}

/** The project's file with a first Deployment for the workflow at its end. */
function withNewDeployment({ name, version }: VersionRef, project: Project): Document {
  const path = join(project.root, DEPLOYMENTS_FILE);
  const file = project.files.get(path);
  if (file?.fault) throw new UserError(`${path}: ${file.fault.message}`);
  if (
    ignore()
      .add(project.settings.ignore ?? [])
      .ignores(DEPLOYMENTS_FILE) ||
    (!file && existsSync(path))
  )
    throw new UserError(`The project ignores ${DEPLOYMENTS_FILE}, so a Deployment there would not count.`);
  const before = file?.text ?? "";
  const lines = [
    ...(/[^\n]$/.test(before) ? [""] : []),
    ...(before.trim() === "" ? [] : ["---"]),
    "kind: Deployment",
    `metadata: { name: ${writeScalar(name)} }`,
    "spec:",
    `  version: ${version}`,
    "",
  ];
  return new SourceFile(path, before + lines.join(lineBreakOf(before))).documents.at(-1) as Document;
}

/** Changes only the values that differ, so comments and layout stay. */
async function save(document: Document, spec: DeploymentSpec, project: Project): Promise<Rollout> {
  const { name, file } = document;
  for (const version of [spec.version, ...(spec.canary ? [spec.canary.version] : [])]) {
    const found = await readVersion(fs, project.root, { name, version });
    await vouchFor(found, project, isGated(spec, project) ? formatRef(found) : undefined);
  }
  const value = JSON.parse(
    JSON.stringify({
      ...(document.value as JsonObject),
      ...(!document.enabled && { enabled: undefined }),
      spec,
    }),
  ) as JsonObject;
  const text = applyEdits(file.text, rewrite(file.text, document.yaml.root, value));
  const wanted = file.documents.map((one) => (one === document ? value : one.value));
  const written = new SourceFile(file.path, text).documents.map((one) => one.value);
  if (!isDeepStrictEqual(written, wanted))
    throw new UserError(
      `${file.path}: an anchor shares the values that would change. Edit the Deployment by hand.`,
    );

  // The loader drops a byte order mark, which is put back.
  const saved = await fs.readFile(file.path, "utf8").catch(() => "");
  const whole = (saved.startsWith("\uFEFF") ? "\uFEFF" : "") + text;
  if (whole !== saved) await writeWhole(file.path, whole);
  return {
    name,
    version: spec.version,
    canary: spec.canary ?? null,
    file: file.path,
    changed: whole !== saved,
  };
}

function deploying(ref: VersionRef, spec: DeploymentSpec, weight: number | undefined): DeploymentSpec {
  const { version } = ref;
  if (weight === undefined) {
    const previous =
      version === spec.version
        ? spec.previous
        : [spec.version, ...(spec.previous ?? [])].slice(0, KEPT_PREVIOUS);
    return { ...spec, version, canary: undefined, previous };
  }
  if (!(weight >= 0 && weight <= 100))
    throw new UserError("A canary's weight is a percentage, from 0 to 100.");
  if (version === spec.version)
    throw new UserError(
      `A canary runs beside another version. Deploy one other than ${formatRef(ref)} first.`,
    );
  return { ...spec, canary: { version, weight } };
}

/** Without `canary`, the version gets every session, which also ends a trial. */
export function deploy(root: string, ref: VersionRef, options: DeployOptions = {}): Promise<Rollout> {
  return exclusively(root, async () => {
    const project = await loadProject(fs, root, {});
    const document = deploymentOf(ref.name, project) ?? withNewDeployment(ref, project);
    const spec = deploying(ref, document.validSpec as DeploymentSpec, options.canary);
    return save(
      document,
      { ...spec, ...(options.requireEvaluation && { require_evaluation: true }) },
      project,
    );
  });
}

/** Ends a canary's trial if there is one, and otherwise returns to the version before. */
export function rollBack(root: string, name: string): Promise<Rollout> {
  return exclusively(root, async () => {
    const project = await loadProject(fs, root, {});
    const document = deploymentOf(name, project);
    if (!document?.enabled)
      throw new UserError(
        didYouMean(`"${name}" is not deployed.`, name, project.namesOf("Deployment")).message,
      );
    const spec = document.validSpec as DeploymentSpec;
    if (spec.canary) return save(document, { ...spec, canary: undefined }, project);
    const [version, ...previous] = spec.previous ?? [];
    if (version === undefined)
      throw new UserError(
        `No version of "${name}" was deployed before ${formatRef({ name, version: spec.version })}.`,
      );
    return save(
      document,
      { ...spec, version, previous: previous.length > 0 ? previous : undefined },
      project,
    );
  });
}
