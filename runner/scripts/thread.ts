/** A thread's entry. Only ever load it with `import()`, which makes it a file of its own in the bundle. */
import { parentPort, workerData } from "node:worker_threads";
import type { SandboxJob } from "./job.ts";

export const ENTRY = import.meta.url;
export const ROLE = "sandbox";

if (workerData === ROLE) {
  const { runInSandbox } = await import("./sandbox.ts");
  parentPort?.on(
    "message",
    (job: SandboxJob) => void runInSandbox(job).then((report) => parentPort?.postMessage(report)),
  );
  parentPort?.postMessage("ready");
}
