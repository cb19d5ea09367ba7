import { untilAborted } from "../abort.ts";
import type { Resources } from "../secrets/resources.ts";
import type { CallChannel } from "../steps/executor.ts";
import { type Ending, type Job, type Report, timeoutFault } from "./job.ts";
import { PYTHON_DRIVER } from "./python-driver.ts";
import { basePython, pythonWith } from "./python-environment.ts";
import { callPython } from "./python-process.ts";

/** The steps of a run that need the same packages wait for one install. */
async function sharedPython(
  requirements: string[],
  resources: Resources,
  channel: CallChannel,
): Promise<string> {
  const opening = channel.shared(`python ${JSON.stringify(requirements)}`, async (signal) => ({
    python: await pythonWith(requirements, resources, signal),
    close: () => Promise.resolve(),
  }));
  return (await untilAborted(opening, channel.signal)).python;
}

export async function runPython(
  job: Job,
  requirements: string[] | undefined,
  resources: Resources,
  channel: CallChannel,
): Promise<Report> {
  const { output, log, failure, isLate } = await callPython(
    {
      python: requirements ? await sharedPython(requirements, resources, channel) : basePython(resources),
      args: ["-c", PYTHON_DRIVER],
      cwd: resources.projectRoot,
      input: JSON.stringify(job),
      timeoutSeconds: job.timeoutSeconds,
    },
    channel.signal,
  );
  if (isLate) return { ending: { fault: timeoutFault(job) }, log };
  if (output !== "" && !failure) return { ending: JSON.parse(output) as Ending, log };
  const message = `Python ended with ${failure ?? "exit code 0"} before the script returned.`;
  return { ending: { fault: { message } }, log };
}
