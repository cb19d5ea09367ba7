import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import { execa } from "execa";
import which from "which";
import manifest from "../../package.json" with { type: "json" };
import { downloads } from "../support/folders.ts";
import { messageOf } from "../support/script.ts";
import { Profile } from "./profile.ts";

/** The version inside the pinned code-server, so that both kinds of editor behave alike. */
const downloadedVersion = "1.114.0";

/** What `npm start` gives a downloaded editor. It is kept from one start to the next. */
const trialProfile = new Profile(join(downloads, "profile"));

/** Under WSL, `code` would otherwise stop to ask whether the Linux build is really wanted. */
const cliEnvironment = { DONT_PROMPT_WSL_INSTALL: "1" };

export interface Desktop {
  kind: "desktop";
  /** Installed by the developer, not downloaded. */
  own: boolean;
  installation: string;
  /** The `code` command. It returns before its window closes, so tests start `executable` instead. */
  cli: string;
  executable: string;
}

export function hasDisplay(): boolean {
  if (process.platform === "linux") return Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
  return !process.env.SSH_CONNECTION;
}

/** Throws unless the editor starts and is recent enough for the extension. */
async function checkedDesktop(executable: string, cli: string, own: boolean): Promise<Desktop> {
  // As root, `code` answers only when it is given a profile.
  const { stdout } = await execa(cli, [...trialProfile.args, "--version"], { env: cliEnvironment });
  const version = /^\d+\.\d+\.\d+/m.exec(stdout)?.[0] ?? "0";
  const oldest = manifest.engines.vscode.replace("^", "");
  if (version.localeCompare(oldest, "en", { numeric: true }) < 0) {
    throw new Error(`its version is ${version}, and the extension needs ${oldest} or later.`);
  }
  const installation = resolve(executable, process.platform === "darwin" ? "../.." : "..");
  return { kind: "desktop", own, installation, cli, executable };
}

/** The developer's `code`, if it is recent enough and starts a local window, unlike a remote session's. */
export async function findOwnDesktop(): Promise<Desktop | undefined> {
  const cli = await which("code", { nothrow: true });
  if (!cli) return undefined;

  const bin = cli.startsWith("/snap/") ? "/snap/code/current/usr/share/code/bin" : dirname(realpathSync(cli));
  const executable = ["../code", "../Code.exe", "../../../MacOS/Code", "../../../MacOS/Electron"]
    .map((path) => resolve(bin, path))
    .find((path) => existsSync(path) && statSync(path).isFile());
  if (!executable) return undefined;

  try {
    return await checkedDesktop(executable, cli, true);
  } catch (error) {
    console.error(`Not using ${cli}: ${messageOf(error)}`);
    return undefined;
  }
}

export async function downloadDesktop(): Promise<Desktop> {
  const cachePath = join(downloads, "vscode");
  const executable = await downloadAndUnzipVSCode({ version: downloadedVersion, cachePath });
  return checkedDesktop(executable, resolveCliPathFromVSCodeExecutablePath(executable), false);
}

export async function installInDesktop({ cli }: Desktop, profile: Profile, vsix: string): Promise<void> {
  await execa(cli, [...profile.args, "--install-extension", vsix, "--force"], { env: cliEnvironment });
}

/** Opens `paths` in a window that runs the extension from its folder, and installs nothing. */
export async function openDevelopmentWindow(
  editor: Desktop,
  extension: string,
  paths: string[],
): Promise<void> {
  const args = ["--new-window", `--extensionDevelopmentPath=${extension}`];
  if (!editor.own) {
    await trialProfile.writeSettings();
    args.push(...trialProfile.args, "--disable-workspace-trust");
    // An unpacked archive lacks the set-uid helper that Chromium's sandbox needs on Linux.
    if (process.platform === "linux") args.push("--no-sandbox");
  }
  await execa(editor.cli, [...args, ...paths], { env: cliEnvironment, stdio: "inherit" });
}

/**
 * What a test window must not inherit: a developer's credentials, and the variables of a VS Code
 * terminal, which would make the editor start as plain Node or talk to the window that is already open.
 */
export function withheldVariables(): Record<string, undefined> {
  const withheld = /^(ELECTRON|VSCODE)_|_(KEY|TOKEN|SECRET)$/;
  return Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => withheld.test(name))
      .map((name) => [name, undefined]),
  );
}
