import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { ScriptError } from "./script.ts";

export interface ServerProcess {
  /** Such as `127.0.0.1:41234`. */
  address: string;
  /** Settles when the server has ended, for whatever reason. */
  ended: Promise<unknown>;
  stop(): Promise<void>;
}

const startDeadlineMs = 60_000;
const usualAnnouncement = /(?:listening|running) on (?:http:\/\/)?(127\.0\.0\.1:\d+)\D/i;

export interface ServerOptions extends Pick<SpawnOptions, "cwd" | "uid" | "gid"> {
  /** What it logs once it is ready. The first group, if there is one, is its address. */
  announcement?: RegExp;
  stopSignal?: NodeJS.Signals;
}

/** Starts a server that logs its loopback address. It and its children never outlive this process. */
export async function startServer(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  { announcement = usualAnnouncement, stopSignal = "SIGKILL", ...options }: ServerOptions = {},
): Promise<ServerProcess> {
  const ownGroup = process.platform !== "win32";
  const child = spawn(program, args, {
    ...options,
    env,
    detached: ownGroup,
    stdio: ["ignore", "pipe", "pipe"],
  });
  await once(child, "spawn");
  const ended = once(child, "exit");

  const kill = (): void => {
    try {
      if (ownGroup && child.pid) process.kill(-child.pid, stopSignal);
      else child.kill();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  };
  // A separate process group does not hear the terminal's Ctrl+C, and a signal skips "exit" handlers.
  const exit = (signal: NodeJS.Signals): never => process.exit(128 + constants.signals[signal]);
  process.prependListener("exit", kill).on("SIGINT", exit).on("SIGTERM", exit).on("SIGHUP", exit);
  const stop = async (): Promise<void> => {
    process.off("exit", kill).off("SIGINT", exit).off("SIGTERM", exit).off("SIGHUP", exit);
    kill();
    await ended;
    child.stdout.destroy();
    child.stderr.destroy();
  };

  let log = "";
  const address = await new Promise<string | undefined>((resolve) => {
    const read = (chunk: Buffer): void => {
      log = log.slice(-4000) + chunk.toString();
      const found = announcement.exec(log);
      if (found) resolve(found[1] ?? found[0]);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.on("close", () => resolve(undefined));
    setTimeout(resolve, startDeadlineMs, undefined).unref();
  });
  if (address) return { address, ended, stop };
  await stop();
  throw new ScriptError(`${program} did not start listening. Its last output:\n${log}`);
}
