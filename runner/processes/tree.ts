import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { join } from "node:path";

/** A process and all that it started. */
export interface Tree {
  /** Asks them to end. */
  terminate(): void;
  /** Ends them at once. It is the last call. */
  kill(): void;
}

/** The leader was started in a process group of its own, which outlives it for as long as it has members. */
function processGroup(leader: number): Tree {
  // No handler of ours runs when we are killed outright, but the pipe that this shell waits on closes.
  const watchdog = spawn("/bin/sh", ["-c", `read line; kill -s KILL -- -${leader}`], {
    detached: true,
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A container without a shell goes without.
  watchdog.on("error", () => undefined).unref();
  const signalAll = (signal: NodeJS.Signals): void => {
    try {
      process.kill(-leader, signal);
    } catch {
      // The group has ended.
    }
  };
  return {
    terminate: () => signalAll("SIGTERM"),
    kill() {
      signalAll("SIGKILL");
      if (watchdog.pid !== undefined) watchdog.kill("SIGKILL");
    },
  };
}

/** Windows finds a tree only from a root that is still alive, and has no gentle way to end it. */
function windowsTree(root: ChildProcess): Tree {
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  const kill = (): void => {
    process.off("exit", kill);
    if (root.exitCode !== null || root.signalCode !== null) return;
    spawnSync(taskkill, ["/pid", String(root.pid), "/T", "/F"], { windowsHide: true });
    root.kill();
  };
  process.on("exit", kill);
  return { terminate: kill, kill };
}

export const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** From this call on, the tree also ends when this process does. */
export function treeOf(root: ChildProcess, pid: number): Tree {
  return HAS_PROCESS_GROUPS ? processGroup(pid) : windowsTree(root);
}
