import { join } from "node:path";
import { execa } from "execa";
import { repository } from "../../scripts/support/folders.ts";

const folder = join(repository, "bench");
const OFFLINE = "AGENTGRAPH_BENCH_OFFLINE";

export const isOffline: boolean = process.env[OFFLINE] !== undefined;

export function peerFile(path: string): string {
  return join(folder, "node_modules", path);
}

export async function installPeers(): Promise<void> {
  const npm = execa({ cwd: folder });
  const { failed } = await npm({ reject: false })`npm ls`;
  if (!failed) return;
  console.error("Installing the peers…");
  await npm`npm ci --no-audit --no-fund`;
}

/**
 * Runs this script again where only loopback exists, so that no peer can report to its makers.
 * False where the system has no such means.
 */
export async function restartOffline(): Promise<boolean> {
  // Nobody else may appear as root there, or PostgreSQL would refuse to start.
  const rights = process.getuid?.() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const prefix = [...rights, "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  if ((await execa("unshare", [...prefix, "true"], { reject: false })).failed) return false;
  const options = { env: { [OFFLINE]: "1" }, stdio: "inherit", reject: false } as const;
  process.exitCode = (await execa("unshare", [...prefix, ...process.argv], options)).exitCode ?? 1;
  return true;
}
