/** The one place where a run starts a process. */
import type { ChildProcess } from "node:child_process";
import { addAbortListener } from "node:events";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../failure.ts";
import { childEnvironment } from "./environment.ts";
import { LogTail } from "./log-tail.ts";
import { HAS_PROCESS_GROUPS, type Tree, treeOf } from "./tree.ts";

const END_OF_INPUT_MILLISECONDS = 500;
const TERMINATE_MILLISECONDS = 2000;

export interface Command {
  /** A name on the PATH, or a path from `cwd`. No shell reads it. */
  command: string;
  args: string[];
  /** Added to a minimal environment. */
  env: Record<string, string>;
  /** The project's folder. */
  cwd: string;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export class Child {
  readonly stdin: Writable;
  /** Read it to its end: a process waits while its output is unread. */
  readonly stdout: Readable;
  /** It flows, as text, whether or not anyone listens. */
  readonly stderr: Readable;
  /** Settles once the process has ended, and with it all that it started. It never rejects. */
  readonly ended: Promise<Exit>;
  private readonly tree: Tree;
  private readonly closeRequest = Promise.withResolvers<void>();
  private readonly log = new LogTail();

  constructor(root: ChildProcess, pid: number, signal: AbortSignal) {
    const output = new PassThrough();
    this.tree = treeOf(root, pid);
    this.stdin = (root.stdin as Writable).on("error", () => undefined);
    this.stdout = (root.stdout as Readable).pipe(output);
    this.stderr = (root.stderr as Readable)
      .setEncoding("utf8")
      .on("data", (text: string) => this.log.add(text));
    this.ended = this.supervise(root, signal).finally(() => output.end());
  }

  lastErrorOutput(): string {
    return this.log.text.trim();
  }

  /** Closes the input, which is a server's cue to leave, and ends whatever stays. */
  async close(): Promise<void> {
    this.closeRequest.resolve();
    await this.ended;
  }

  private async supervise(root: ChildProcess, signal: AbortSignal): Promise<Exit> {
    const exited = new Promise<Exit>((resolve) =>
      root.once("exit", (code, by) => resolve({ code, signal: by })),
    );
    // A wrapper's children hold its pipes, so these close only when the children have gone too.
    const closed = new Promise((resolve) => root.once("close", resolve));
    const closedWithin = (milliseconds: number): Promise<unknown> =>
      Promise.race([closed, sleep(milliseconds, undefined, { ref: false })]);
    const listener = addAbortListener(signal, () => this.closeRequest.resolve());

    await Promise.race([exited, this.closeRequest.promise]);
    listener[Symbol.dispose]();
    // Without groups, a wrapper that left on this cue would take the only trace of its children with it.
    if (HAS_PROCESS_GROUPS && !signal.aborted) {
      this.stdin.end();
      await closedWithin(END_OF_INPUT_MILLISECONDS);
    }
    this.tree.terminate();
    await closedWithin(TERMINATE_MILLISECONDS);
    this.tree.kill();
    await closedWithin(TERMINATE_MILLISECONDS);
    for (const stream of root.stdio) stream?.destroy();
    return exited;
  }
}

/** Such as `exit code 2`. */
export function describeExit({ code, signal }: Exit): string {
  return signal === null ? `exit code ${code}` : `signal ${signal}`;
}

/** Names no argument, since one may be a credential. */
function startFailure(command: string, code: string | undefined): Failure {
  const causes: Record<string, string> = {
    ENOENT: "no such program was found. Install it, or write its path, and keep its arguments apart from it",
    EACCES: "it is not executable",
  };
  const cause = causes[code ?? ""] ?? `the system refused it or its arguments (${code ?? "invalid text"})`;
  return new Failure("resource_unavailable", `Could not start "${command}": ${cause}.`);
}

/** The process and all that it starts end on `close`, when `signal` aborts, when it exits, and when we do. */
export async function startProcess(
  { command, args, env, cwd }: Command,
  signal: AbortSignal = new AbortController().signal,
): Promise<Child> {
  // It finds `npx.cmd` for `npx` on Windows, and quotes the arguments for it.
  const { execa } = await import("execa");
  signal.throwIfAborted();
  if ([command, ...args, ...Object.values(env)].some((text) => text.includes("\0")))
    throw startFailure(command, undefined);
  const started = execa(command, args, {
    cwd,
    env: childEnvironment(env),
    extendEnv: false,
    detached: HAS_PROCESS_GROUPS,
    // Its own clean-up would take over Ctrl+C, which the command line uses to cancel a run in good order.
    cleanup: false,
    buffer: false,
    reject: false,
  });
  if (started.pid === undefined) throw startFailure(command, (await started).code);
  return new Child(started.nodeChildProcess, started.pid, signal);
}
