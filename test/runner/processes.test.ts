import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describeExit, startProcess } from "../../runner/processes/start.ts";
import { kept, project } from "../support/project.ts";
import { assertEnds, grandchildIn, isAlive, WRAPPER } from "../support/wrapper.ts";

const FOREVER = "setInterval(() => {}, 1000)";
const withGroups = process.platform === "win32" ? it.skip : it;

async function start(
  args,
  { env = {}, command = process.execPath, signal = new AbortController().signal } = {},
) {
  const { root } = project({ "wrapper.cjs": WRAPPER });
  return { root, child: await kept(startProcess({ command, args, env, cwd: root }, signal)) };
}

describe("a process that a run starts", () => {
  it("gets its arguments untouched, the project's folder, and no variable that it was not given", async () => {
    process.env.PLANTED_TOKEN = "planted";
    const script = "console.log(JSON.stringify([process.argv.slice(1), process.cwd(), process.env]))";
    const { root, child } = await start(["-e", script, "a b", '"$HOME" & %PATH%'], { env: { GIVEN: "é" } });
    delete process.env.PLANTED_TOKEN;
    const [args, folder, env] = JSON.parse(await text(child.stdout));
    assert.deepEqual([args, folder], [["a b", '"$HOME" & %PATH%'], root]);
    assert.deepEqual([env.GIVEN, env.PATH, env.PLANTED_TOKEN], ["é", process.env.PATH, undefined]);
  });

  it("keeps all its output for a reader that comes late", async () => {
    const { child } = await start(["-e", 'process.stdout.write("x".repeat(100_000))']);
    await child.ended;
    assert.equal((await text(child.stdout)).length, 100_000);
  });

  it("keeps the end of its error output, in whole words", async () => {
    const { child } = await start([
      "-e",
      'console.error("lengthy ".repeat(9000) + "end"); process.exitCode = 3',
    ]);
    assert.equal(describeExit(await child.ended), "exit code 3");
    assert.match(child.lastErrorOutput(), /^…(?: lengthy){100,300} end$/);
  });

  withGroups("says that the program is missing, without quoting an argument", async () => {
    await assert.rejects(start(["planted"], { command: "no-such-program" }), ({ detail }) => {
      assert.match(detail.message, /^Could not start "no-such-program": no such program/);
      return detail.code === "resource_unavailable" && !detail.message.includes("planted");
    });
  });

  it("ends with all that it started when it is closed", async () => {
    const { root, child } = await start(["wrapper.cjs", "-e", FOREVER]);
    const grandchild = await grandchildIn(root);
    assert.ok(isAlive(grandchild));
    await child.close();
    await assertEnds(grandchild);
  });

  it("ends with all that it started when it is cancelled", async () => {
    const cancellation = new AbortController();
    const { root } = await start(["wrapper.cjs", "-e", FOREVER], { signal: cancellation.signal });
    const grandchild = await grandchildIn(root);
    cancellation.abort();
    await assertEnds(grandchild);
  });

  withGroups("leaves nothing behind when it exits by itself", async () => {
    const { root, child } = await start(["wrapper.cjs", "-e", "process.exit(1)"]);
    assert.deepEqual(await child.ended, { code: 1, signal: null });
    await assertEnds(await grandchildIn(root));
  });

  withGroups("ends with all that it started when the runner is killed outright", async () => {
    const { root } = project({ "wrapper.cjs": WRAPPER });
    const command = { command: process.execPath, args: ["wrapper.cjs", "-e", FOREVER], env: {}, cwd: root };
    const script = `
      const { startProcess } = await import("${new URL("../../runner/processes/start.ts", import.meta.url)}");
      await startProcess(${JSON.stringify(command)}, new AbortController().signal);`;
    const runner = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "ignore" });
    await kept({ close: () => runner.kill("SIGKILL") });
    const grandchild = await grandchildIn(root);
    runner.kill("SIGKILL");
    await once(runner, "exit");
    await assertEnds(grandchild);
  });
});
