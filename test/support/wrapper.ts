import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./eventually.ts";

/**
 * Like `npx`, it runs its arguments as a child and passes no signal on. It also leaves a process that ignores
 * SIGTERM and holds no pipe, and writes that one's id to `grandchild.pid` before it does anything else.
 */
export const WRAPPER = `
const { spawn } = require("node:child_process");
const stubborn = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); console.log("ready")';
const left = spawn(process.execPath, ["-e", stubborn], { stdio: ["ignore", "pipe", "ignore"] });
left.stdout.once("data", () => {
  require("node:fs").writeFileSync("grandchild.pid", String(left.pid));
  spawn(process.execPath, process.argv.slice(2), { stdio: "inherit" }).on("exit", (code) => process.exit(code));
});
`;

export function grandchildIn(root) {
  return eventually(() => {
    const pid = Number(readFileSync(join(root, "grandchild.pid"), "utf8"));
    assert.ok(pid > 0);
    return pid;
  });
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    if (process.platform === "win32") return true;
    // In a container nothing may collect an orphan that has ended.
    if (process.platform === "linux") return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}

export function assertEnds(pid) {
  return eventually(() => assert.equal(isAlive(pid), false, `Process ${pid} is still running.`));
}
