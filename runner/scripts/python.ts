import { untilAborted } from "../concurrency/abort.ts";
import type { LineProcess } from "../processes/line-process.ts";
import { LogTail } from "../processes/log-tail.ts";
import { ProcessPool } from "../processes/pool.ts";
import { describeExit } from "../processes/start.ts";
import type { Resources } from "../secrets/resources.ts";
import type { CallChannel } from "../steps/executor.ts";
import { type Ending, type Job, type Report, timeoutFault } from "./job.ts";
import { END_OF_LOG, PYTHON_DRIVER } from "./python-driver.ts";
import { basePython, PYTHON_FLAGS, pythonWith } from "./python-environment.ts";
import { cacheRoot } from "../data/cache-root.ts";

/** Scripts mostly wait for something, so this is far above the number of processors. */
const MOST_SCRIPTS = 32;

/** The steps of a run that need the same packages wait for one install. */
async function sharedPython(
  requirements: string[],
  resources: Resources,
  channel: CallChannel,
): Promise<string> {
  const opening = channel.shared(`python ${JSON.stringify(requirements)}`, async (signal) => ({
    python: await pythonWith(requirements, resources, cacheRoot(resources.projectRoot, channel), signal),
    close: () => Promise.resolve(),
  }));
  return (await untilAborted(opening, channel.signal)).python;
}

async function runIn(python: LineProcess, job: Job, signal: AbortSignal): Promise<Report> {
  const { child } = python;
  const log = new LogTail();
  const logged = Promise.withResolvers<void>();
  const onPrinted = (text: string): void => {
    log.add(text.replaceAll(END_OF_LOG, ""));
    if (text.includes(END_OF_LOG)) logged.resolve();
  };
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), job.timeoutSeconds * 1000);
  const limited = AbortSignal.any([signal, deadline.signal]);
  child.stderr.on("data", onPrinted);
  try {
    const ending = await python.ask<Ending>(job, limited);
    signal.throwIfAborted();
    if (ending) {
      // What it printed comes by another pipe, which may be behind.
      await untilAborted(logged.promise, limited);
      return { ending, log: log.text };
    }
    const message = `Python ended with ${describeExit(await child.ended)} before the script returned.`;
    return { ending: { fault: deadline.signal.aborted ? timeoutFault(job) : { message } }, log: log.text };
  } finally {
    clearTimeout(timer);
    child.stderr.off("data", onPrinted);
  }
}

/** A process is used again only in its run and for the same code, which thus pays for its imports once. */
export async function runPython(
  job: Job,
  requirements: string[] | undefined,
  resources: Resources,
  channel: CallChannel,
): Promise<Report> {
  const { signal } = channel;
  const python = requirements ? await sharedPython(requirements, resources, channel) : basePython(resources);
  const args = [...PYTHON_FLAGS, "-c", PYTHON_DRIVER];
  const command = { command: python, args, env: {}, cwd: resources.projectRoot };
  const pool = await channel.shared("python", () => Promise.resolve(new ProcessPool(MOST_SCRIPTS)));
  return pool.use(command, `${python}\n${job.code}`, (process) => runIn(process, job, signal), signal);
}
