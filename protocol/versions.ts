export interface Publication {
  name: string;
  version: number;
  /** The behaviour hash. */
  hash: string;
  /** The version's file. */
  file: string;
  /** False if this behaviour had been published before. */
  created: boolean;
  /** Whether it cites a passing evaluation. */
  evaluated: boolean;
}

/** A Deployment after a change. */
export interface Rollout {
  name: string;
  version: number;
  canary: { version: number; weight: number } | null;
  /** The file that holds the document. */
  file: string;
  changed: boolean;
}

export function rolloutText({ name, version, canary }: Rollout): string {
  return canary
    ? `${name}@${canary.version} gets ${canary.weight}% of sessions, and ${name}@${version} the rest.`
    : `${name}@${version} gets every session.`;
}

/** A workflow's sound versions, oldest first. */
export interface PublishedWorkflow {
  name: string;
  versions: { version: number; hash: string; evaluated: boolean }[];
  /** What its Deployment says. */
  deployed?: Pick<Rollout, "version" | "canary"> & { previous?: number };
}
