// `npm start`: opens the examples in VS Code with the extension loaded.
import { globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { InvalidArgumentError, program } from "commander";
import { chooseEditor } from "./editor/choose.ts";
import { type CodeServer, installInCodeServer, startCodeServer, windowUrl } from "./editor/code-server.ts";
import { openDevelopmentWindow } from "./editor/desktop.ts";
import { Profile } from "./editor/profile.ts";
import { examples, repository, temporaryFolder } from "./support/folders.ts";
import { runScript, ScriptError } from "./support/script.ts";
import { build, packageExtension } from "./support/tasks.ts";
import { packagedVsix } from "./support/vsix.ts";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError("Give a number up to 65535.");
  return Number(text);
}

async function serve(
  editor: CodeServer,
  port: number | undefined,
  openFile: string | undefined,
): Promise<void> {
  await packageExtension();
  const profile = new Profile(await temporaryFolder());
  const removeProfile = (): void => rmSync(profile.folder, { recursive: true, force: true, maxRetries: 10 });
  process.on("exit", removeProfile);
  await profile.writeSettings();
  await installInCodeServer(editor, profile, packagedVsix);
  const server = await startCodeServer(editor, profile, { env: process.env, port });

  console.log(`\nVS Code is running. Open this address in a browser:\n`);
  console.log(`  ${windowUrl(server, examples, { openFile })}\n`);
  console.log("It has no password, and only this machine can reach it. Ctrl+C stops it.");
  await server.ended;
  throw new ScriptError("code-server stopped unexpectedly. Run `npm start` again.");
}

const { port } = program
  .name("npm start --")
  .option("--port <number>", "where code-server listens (default: any free port)", parsePort)
  .parse()
  .opts<{ port?: number }>();

await runScript(async () => {
  await build();
  const editor = await chooseEditor();
  const firstExample = globSync("**/*.agent.yaml", { cwd: examples })
    .sort()
    .slice(0, 1)
    .map((file) => join(examples, file));
  if (editor.kind === "code-server") return serve(editor, port, firstExample[0]);
  await openDevelopmentWindow(editor, repository, [examples, ...firstExample]);
  console.log("Opened examples/ in VS Code.");
});
