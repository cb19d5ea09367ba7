import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import which from "which";
import { downloads, removeFolder } from "./folders.ts";
import { ScriptError } from "./script.ts";

export interface CondaPackage {
  name: string;
  version: string;
  /** A pattern that picks among the builds of one version. */
  build?: string;
  /** Where to install it, if not among the other downloads. */
  folder?: string;
}

const prefixOf = ({ name, version, folder = downloads }: CondaPackage): string =>
  join(folder, `${name}-${version}`);

/** Written last, so that an interrupted installation is never taken for a finished one. */
const receiptOf = (wanted: CondaPackage): string => join(prefixOf(wanted), ".installed");

function findInstaller(): string | undefined {
  // An initialised shell knows these as functions, and keeps the program's path in a variable.
  return ["micromamba", process.env.MAMBA_EXE, "mamba", "conda", process.env.CONDA_EXE]
    .map((name) => name && which.sync(name, { nothrow: true }))
    .find((path): path is string => Boolean(path));
}

export function isObtainable(wanted: CondaPackage): boolean {
  return existsSync(receiptOf(wanted)) || findInstaller() !== undefined;
}

/** Installs a program from conda-forge on first use, and returns the folder that holds its `bin`. */
export async function installFromCondaForge(wanted: CondaPackage): Promise<string> {
  const prefix = prefixOf(wanted);
  if (existsSync(receiptOf(wanted))) return prefix;

  const installer = findInstaller();
  if (!installer) {
    throw new ScriptError(
      `${wanted.name} comes from conda-forge, but none of micromamba, mamba and conda is on PATH. ` +
        "Install one (micromamba is a single file), then run this command again.",
    );
  }

  console.error(`Installing ${wanted.name} ${wanted.version} from conda-forge into ${prefix}`);
  await removeFolder(prefix);
  const spec = [wanted.name, wanted.version, wanted.build].filter(Boolean).join("=");
  const { failed, all } = await execa(
    installer,
    ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge", spec],
    { all: true, reject: false },
  );
  if (failed) throw new ScriptError(`${installer} could not install ${spec}:\n${all}`);
  await writeFile(receiptOf(wanted), spec);
  return prefix;
}

export function programIn(installation: string, name: string): string {
  return join(installation, process.platform === "win32" ? `Library/bin/${name}.exe` : `bin/${name}`);
}
