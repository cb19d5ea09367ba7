import * as fs from "node:fs/promises";
import { resolve } from "node:path";
import { UserError } from "../../language/problems.ts";
import { projectRootOf } from "../../language/project/load.ts";
import { type ServiceOptions, startService } from "../../service/service.ts";
import { EXIT, type ExitCode, print, printProgress } from "../output.ts";

export async function serve({
  project = ".",
  ...options
}: Omit<ServiceOptions, "root" | "environment" | "log"> & { project?: string }): Promise<ExitCode> {
  const folder = resolve(project);
  if (!(await fs.stat(folder).catch(() => undefined))?.isDirectory())
    throw new UserError(`${folder} is not a folder.`);
  const root = await projectRootOf(fs, folder, folder);
  const service = await startService({ ...options, root, environment: process.env, log: printProgress });
  const asked = new Promise((stop) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, stop);
  });
  print(`Listening on ${service.url}`);
  await asked;
  await service.close();
  return EXIT.success;
}
