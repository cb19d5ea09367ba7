/** What passes between a step and whatever runs its script. */

export interface Job {
  code: string;
  /** A JSON object. */
  names: string;
  timeoutSeconds: number;
}

export interface SandboxJob extends Job {
  isTypeScript: boolean;
  memoryMegabytes: number;
}

/** `line` counts from 1, in the script. */
export type Fault = { message: string; line?: number; isTimeout?: boolean };

/** `json` is the result's text. */
export type Ending = { json: string; signal?: string } | { fault: Fault };

export interface Report {
  ending: Ending;
  /** The end of what the script printed. */
  log: string;
}

export const MOST_RESULT_CHARACTERS = 64 * 1024 * 1024;

export function timeoutFault({ timeoutSeconds }: Job, line?: number): Fault {
  const message = `The script did not finish within ${timeoutSeconds} s. Raise its "timeout", or route it.`;
  return { message, line, isTimeout: true };
}
