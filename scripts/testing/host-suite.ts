import { globSync } from "node:fs";
import { cp, symlink } from "node:fs/promises";
import { join } from "node:path";
import { format } from "node:util";
import { runTests, TestRunFailedError } from "@vscode/test-electron";
import { build } from "esbuild";
import { chooseEditor } from "../editor/choose.ts";
import { launchChromium } from "../editor/chromium.ts";
import { type CodeServer, isolatedEnvironment, startCodeServer, windowUrl } from "../editor/code-server.ts";
import { type Desktop, withheldVariables } from "../editor/desktop.ts";
import { Profile } from "../editor/profile.ts";
import { copyWorkspace } from "../editor/workspace.ts";
import { removeFolder, repository, temporaryFolder } from "../support/folders.ts";
import { unzipVsix } from "../support/vsix.ts";
import { readTally, type Tally } from "./tally.ts";

export interface HostSuite {
  /** A glob. */
  tests: string;
  vsix: string;
  workspace: string;
  grep?: string;
}

interface Launch {
  profile: Profile;
  folder: string;
  extensionDevelopmentPath: string;
  extensionTestsPath: string;
  env: Record<string, string>;
}

/** An extension without code, which lets the tests register a language model. */
const modelVendor = join(repository, "test", "host", "model-vendor");
const deadlineMs = 5 * 60_000;
const startupChatter =
  /^(Resolv\w+ connection|Creating a socket|Ignoring fetching|\[(reconnection|Service Worker))/;

/** Runs mocha inside a real extension host, against the files that the .vsix ships. */
export async function runHostSuite({ tests, vsix, workspace, grep = "" }: HostSuite): Promise<Tally> {
  const editor = await chooseEditor();
  const scratch = await temporaryFolder();
  try {
    const tallyFile = join(scratch, "tally.json");
    const launch: Launch = {
      profile: new Profile(join(scratch, ".profile")),
      folder: await copyWorkspace(workspace, scratch),
      extensionDevelopmentPath: await unzipVsix(vsix, scratch),
      extensionTestsPath: await bundleTests(tests, join(scratch, "suite")),
      env: { AGENTGRAPH_TALLY: tallyFile, AGENTGRAPH_GREP: grep },
    };
    await cp(modelVendor, join(launch.profile.folder, "extensions", "model-vendor"), { recursive: true });
    await launch.profile.writeSettings({ "files.autoSave": "off" });
    const exitedCleanly = await (editor.kind === "desktop"
      ? runOnDesktop(editor, launch)
      : runInCodeServer(editor, launch));
    return readTally(tallyFile, exitedCleanly);
  } finally {
    await removeFolder(scratch);
  }
}

async function bundleTests(tests: string, outdir: string): Promise<string> {
  await build({
    entryPoints: [join(import.meta.dirname, "host-entry.ts"), ...globSync(tests)],
    entryNames: "[name]",
    outdir,
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    // Every file must share one mocha, so it is loaded through the link below.
    external: ["vscode", "mocha"],
    logLevel: "warning",
  });
  await symlink(join(repository, "node_modules"), join(outdir, "node_modules"), "junction");
  return join(outdir, "host-entry.cjs");
}

async function runOnDesktop({ executable }: Desktop, launch: Launch): Promise<boolean> {
  try {
    await runTests({
      vscodeExecutablePath: executable,
      extensionDevelopmentPath: launch.extensionDevelopmentPath,
      extensionTestsPath: launch.extensionTestsPath,
      extensionTestsEnv: { ...withheldVariables(), ...launch.env },
      launchArgs: [launch.folder, ...launch.profile.args],
    });
    return true;
  } catch (error) {
    if (error instanceof TestRunFailedError) return false;
    throw error;
  }
}

async function runInCodeServer(editor: CodeServer, launch: Launch): Promise<boolean> {
  const { profile, folder, env, ...paths } = launch;
  const browser = await launchChromium();
  try {
    const server = await startCodeServer(editor, profile, {
      env: { ...isolatedEnvironment(profile), ...env },
    });
    try {
      const page = await browser.newPage();
      const exit = Promise.withResolvers<boolean>();
      // The workbench calls these two when it is started with a test entry.
      await page.exposeFunction("codeAutomationLog", (_level: string, args: unknown[]) => {
        const message = format(...args);
        if (!startupChatter.test(message)) console.log(message);
      });
      await page.exposeFunction("codeAutomationExit", (code: number) => exit.resolve(code === 0));
      page.on("crash", () => exit.resolve(false));
      setTimeout(exit.resolve, deadlineMs, false).unref();
      await page.goto(windowUrl(server, folder, paths));
      return await exit.promise;
    } finally {
      await server.stop();
    }
  } finally {
    await browser.close();
  }
}
