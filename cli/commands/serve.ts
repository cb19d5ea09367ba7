import * as fs from "node:fs/promises";
import { resolve } from "node:path";
import { UserError } from "../../language/problems.ts";
import { projectRootOf } from "../../language/project/load.ts";
import type { ProcessOptions } from "../../service/foundation.ts";
import type { ServiceOptions } from "../../service/service.ts";
import type { Worker, WorkerOptions } from "../../service/worker.ts";
import { EXIT, type ExitCode, print, printProgress } from "../output.ts";

type Supplied = Pick<ProcessOptions, "root" | "environment" | "log">;
type Flags<Options> = Omit<Options, keyof Supplied> & { project?: string };

/** How long after its grace a process gives up, as on a database that neither answers nor hangs up. */
const OVERTIME_SECONDS = 10;

async function untilAskedToStop(
  project: string,
  grace: number,
  start: (supplied: Supplied) => Promise<Worker>,
): Promise<ExitCode> {
  const folder = resolve(project);
  if (!(await fs.stat(folder).catch(() => undefined))?.isDirectory())
    throw new UserError(`${folder} is not a folder.`);
  const root = await projectRootOf(fs, folder, folder);
  const started = await start({ root, environment: process.env, log: printProgress });
  const asked = new Promise((stop) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, stop);
  });
  print(started.url ? `Listening on ${started.url}` : "Waiting for runs.");
  await asked;
  setTimeout(
    () => {
      printProgress(`The shutdown is ${OVERTIME_SECONDS} s past its grace, so the process ends without it.`);
      process.exit(EXIT.failed);
    },
    (grace + OVERTIME_SECONDS) * 1000,
  ).unref();
  await started.close();
  return EXIT.success;
}

export async function serve({ project = ".", ...flags }: Flags<ServiceOptions>): Promise<ExitCode> {
  const { startService } = await import("../../service/service.ts");
  return untilAskedToStop(project, flags.grace, (supplied) => startService({ ...flags, ...supplied }));
}

export async function worker({ project = ".", ...flags }: Flags<WorkerOptions>): Promise<ExitCode> {
  const { startWorker } = await import("../../service/worker.ts");
  return untilAskedToStop(project, flags.grace, (supplied) => startWorker({ ...flags, ...supplied }));
}
