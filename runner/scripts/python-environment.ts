import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Failure } from "../failure.ts";
import { describeExit, startProcess } from "../processes/start.ts";
import type { Resources } from "../secrets/resources.ts";

/** Isolated from the user's own packages and settings, unbuffered, and in UTF-8 on every system. */
export const PYTHON_FLAGS = ["-I", "-u", "-X", "utf8"];
const INSTALL_SECONDS = 600;
const IS_WINDOWS = process.platform === "win32";
/** pip gets these, and the script does not. */
const PIP_VARIABLES = [
  ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX", "PIP_TRUSTED_HOST"],
  [
    "PIP_CERT",
    "PIP_CONFIG_FILE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
  ],
].flat();

type Surroundings = Pick<Resources, "projectRoot" | "get">;

export function basePython(resources: Surroundings): string {
  return resources.get("AGENTGRAPH_PYTHON") ?? (IS_WINDOWS ? "python" : "python3");
}

function pythonIn(environment: string): string {
  return IS_WINDOWS ? join(environment, "Scripts", "python.exe") : join(environment, "bin", "python");
}

/** The interpreter of a virtual environment that has these packages. It is built when first asked for. */
export async function pythonWith(
  requirements: string[],
  resources: Surroundings,
  cacheRoot: string,
  signal: AbortSignal,
): Promise<string> {
  const env = Object.fromEntries(
    PIP_VARIABLES.map((name) => [name, resources.get(name)]).filter(([, value]) => value !== undefined),
  ) as Record<string, string>;
  const call = async (python: string, ...args: string[]): Promise<string> => {
    const deadline = AbortSignal.timeout(INSTALL_SECONDS * 1000);
    const command = { command: python, args: [...PYTHON_FLAGS, ...args], env, cwd: resources.projectRoot };
    const child = await startProcess(command, AbortSignal.any([signal, deadline]));
    child.stdin.end();
    const [output, exit] = await Promise.all([text(child.stdout), child.ended]);
    signal.throwIfAborted();
    if (exit.code === 0) return output;
    const cause = deadline.aborted
      ? `It took more than ${INSTALL_SECONDS} s.`
      : child.lastErrorOutput() || output.trim() || describeExit(exit);
    throw new Failure("resource_unavailable", `The script's "requirements" could not be installed. ${cause}`);
  };

  const base = basePython(resources);
  const identity = await call(base, "-c", "import sys; print(sys.executable, sys.version)");
  const cache = join(cacheRoot, ".agentgraph", "python");
  const environment = join(
    cache,
    hash("sha256", JSON.stringify([identity, requirements.toSorted()])).slice(0, 16),
  );
  if (existsSync(environment)) return pythonIn(environment);

  await mkdir(cache, { recursive: true, mode: 0o700 });
  await writeFile(join(cache, ".gitignore"), "*\n");
  // Built aside and renamed, so that one which has its name is whole, however many build it or fail to.
  const draft = await mkdtemp(join(cache, "draft-"));
  try {
    await call(base, "-m", "venv", draft);
    await call(
      pythonIn(draft),
      "-m",
      "pip",
      "install",
      "--quiet",
      "--no-input",
      "--disable-pip-version-check",
      ...requirements,
    );
    await rename(draft, environment).catch((error: unknown) => {
      if (!existsSync(environment)) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return pythonIn(environment);
}
