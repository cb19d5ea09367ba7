export interface Publication {
  name: string;
  version: number;
  /** The behaviour hash. */
  hash: string;
  /** The version's file. */
  file: string;
  /** False if this behaviour had been published before. */
  created: boolean;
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
