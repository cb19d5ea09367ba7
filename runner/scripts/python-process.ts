import { text } from "node:stream/consumers";
import { describeExit, startProcess } from "../processes/start.ts";

export interface PythonCall {
  python: string;
  args: string[];
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  timeoutSeconds: number;
}

export interface Finished {
  output: string;
  /** The end of its error output. */
  log: string;
  /** How it ended, unless that was well. */
  failure?: string;
  isLate: boolean;
}

/** Isolated from the user's own packages and settings, unbuffered, and in UTF-8 on every system. */
const FLAGS = ["-I", "-u", "-X", "utf8"];

export async function callPython(call: PythonCall, signal: AbortSignal): Promise<Finished> {
  const { python, args, cwd, env = {}, input = "", timeoutSeconds } = call;
  const child = await startProcess({ command: python, args: [...FLAGS, ...args], env, cwd }, signal);
  const deadline = new AbortController();
  const timer = setTimeout(() => {
    deadline.abort();
    void child.close();
  }, timeoutSeconds * 1000);
  child.stdin.end(input);
  const [output, exit] = await Promise.all([text(child.stdout), child.ended]).finally(() =>
    clearTimeout(timer),
  );
  signal.throwIfAborted();
  const failure = exit.code === 0 ? undefined : describeExit(exit);
  return { output, log: child.lastErrorOutput(), failure, isLate: deadline.signal.aborted };
}
