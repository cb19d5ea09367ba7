/** The files under `versions/`. Each is JSON with a checksum of its values, so spacing and line endings are free. */
import { hash } from "node:crypto";
import { isObject } from "../json.ts";
import { UserError } from "../problems.ts";
import { behaviourHash } from "../project/behaviour.ts";
import { type Snapshot, stepsIn } from "../project/snapshot.ts";
import { STEP_REGISTRY_VERSION } from "../steps/registry.ts";
import { formatRef, type VersionRef, versionPath } from "./reference.ts";

/** Goes up when a file's keys change, or the way that the behaviour hash is worked out. */
const FORMAT = 1;

export interface Version extends VersionRef {
  /** The snapshot's behaviour hash. */
  hash: string;
  step_registry: number;
  /** ISO 8601. */
  published_at: string;
  author: string;
  /** `dirty` if a file that went into it differed from that commit. Null outside a repository. */
  git: { revision: string; dirty: boolean } | null;
  snapshot: Snapshot;
}

/** The passing evaluations that a version cites, one for each `Tests` document. It may be written after the version. */
export interface Citation {
  hash: string;
  evaluations: {
    id: string;
    suite: string;
    created_at: string;
    passed: number;
    failed: number;
    gate: number;
  }[];
}

function checksumOf(content: unknown): string {
  return hash("sha256", JSON.stringify(content));
}

export function sealed(body: Version | Citation): string {
  const content = { format: FORMAT, ...body };
  return `${JSON.stringify({ ...content, checksum: checksumOf(content) }, null, 2)}\n`;
}

function altered(path: string, how: string): UserError {
  const otherwise = path.endsWith(".evaluation.json")
    ? "delete it and evaluate again"
    : "publish a new version";
  return new UserError(`${path} is refused: ${how}. Restore it from git, or ${otherwise}.`);
}

function tooNew(path: string): UserError {
  return new UserError(`${path} was published by a newer Agent Graph. Update this one to use it.`);
}

function unsealed<Body>(text: string, path: string): Body {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw altered(path, /^<{7} /m.test(text) ? "it holds a merge conflict" : "it is not valid JSON");
  }
  const { checksum, ...content } = isObject(value) ? value : { checksum: undefined };
  const { format, ...body } = content as { format?: unknown };
  if (typeof format === "number" && format > FORMAT) throw tooNew(path);
  if (checksum !== checksumOf(content)) throw altered(path, "it was changed after it was published");
  return body as Body;
}

/** Refuses a file that is not exactly what was published under this name and number. */
export function parseVersion(text: string, ref: VersionRef): Version {
  const path = versionPath(ref);
  const version = unsealed<Version>(text, path);
  const { snapshot } = version;
  if (formatRef(version) !== formatRef(ref)) throw altered(path, `it was published as ${formatRef(version)}`);
  if (version.step_registry > STEP_REGISTRY_VERSION || stepsIn(snapshot).some(({ step }) => !step.typed))
    throw tooNew(path);
  if (behaviourHash(snapshot) !== version.hash) throw altered(path, "its workflow does not match its hash");
  return { ...version, snapshot: { ...snapshot, version: ref.version } };
}

export function parseCitation(text: string, version: Version): Citation {
  const path = versionPath(version, ".evaluation");
  const citation = unsealed<Citation>(text, path);
  if (citation.hash !== version.hash) throw altered(path, "it is about another behaviour");
  return citation;
}
