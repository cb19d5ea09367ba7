import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { downloads } from "../support/folders.ts";
import { messageOf } from "../support/script.ts";

const IS_WINDOWS = process.platform === "win32";

/** Fills a virtual environment on first use, and returns the folder of its programs. Absent where that fails. */
export async function installFromPyPi(name: string, packages: string[]): Promise<string | undefined> {
  const environment = join(downloads, name);
  const programs = join(environment, IS_WINDOWS ? "Scripts" : "bin");
  const receipt = join(environment, "installed");
  const wanted = packages.join(", ");
  if (existsSync(receipt) && (await readFile(receipt, "utf8")) === wanted) return programs;

  console.error(`Installing ${wanted} into ${environment}`);
  try {
    await execa(IS_WINDOWS ? "python" : "python3", ["-m", "venv", "--clear", environment]);
    await execa(join(programs, "pip"), ["install", "--quiet", ...packages]);
  } catch (error) {
    console.error(`That failed, so the tests that need it are skipped: ${messageOf(error).slice(0, 500)}`);
    return undefined;
  }
  await writeFile(receipt, wanted);
  return programs;
}
