/** The threads that run JavaScript, so that no script can hold up the run around it. */
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { untilAborted } from "../concurrency/abort.ts";
import { Throttle } from "../concurrency/throttle.ts";
import { type Report, type SandboxJob, timeoutFault } from "./job.ts";

const MOST_THREADS = Math.min(Math.max(availableParallelism(), 2), 8);
/** The sandbox stops a script itself, and knows its line. This is for one that is stuck inside a built-in. */
const GRACE_MILLISECONDS = 2000;
const IDLE_MILLISECONDS = 30_000;
/** Far above the sandbox's own stack, so that it is the one to report an overflow. */
const STACK_MEGABYTES = 64;

const idle: { thread: Worker; retirement: NodeJS.Timeout }[] = [];
const throttle = new Throttle(MOST_THREADS);

async function startThread(): Promise<Worker> {
  const { ENTRY, ROLE } = await import("./thread.ts");
  const thread = new Worker(new URL(ENTRY), {
    workerData: ROLE,
    resourceLimits: { stackSizeMb: STACK_MEGABYTES },
  });
  await once(thread, "message");
  return thread;
}

function takeIdle(): Worker | undefined {
  const { thread, retirement } = idle.pop() ?? {};
  clearTimeout(retirement);
  thread?.ref();
  return thread;
}

function keepIdle(thread: Worker): void {
  thread.unref();
  // Threads are taken from the end, so the first has always waited the longest.
  const retirement = setTimeout(() => void idle.shift()?.thread.terminate(), IDLE_MILLISECONDS).unref();
  idle.push({ thread, retirement });
}

async function runOn(thread: Worker, job: SandboxJob, signal: AbortSignal): Promise<Report> {
  const stuck = new AbortController();
  const timer = setTimeout(() => stuck.abort(), job.timeoutSeconds * 1000 + GRACE_MILLISECONDS);
  try {
    thread.postMessage(job);
    const [report] = (await once(thread, "message", { signal: AbortSignal.any([signal, stuck.signal]) })) as [
      Report,
    ];
    keepIdle(thread);
    return report;
  } catch (error) {
    await thread.terminate();
    if (stuck.signal.aborted) return { ending: { fault: timeoutFault(job) }, log: "" };
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export function runInThread(job: SandboxJob, signal: AbortSignal): Promise<Report> {
  const running = throttle.run(async () => runOn(takeIdle() ?? (await startThread()), job, signal), signal);
  return untilAborted(running, signal);
}
