import { dirname, join } from "node:path";
import { execa } from "execa";
import { type CondaPackage, installFromCondaForge, isObtainable } from "../support/conda.ts";
import { type ServerProcess, startServer } from "../support/server-process.ts";
import type { Profile } from "./profile.ts";

const release: CondaPackage = { name: "code-server", version: "4.114.0" };

/** VS Code as a local server, shown in a browser. It needs no display. */
export interface CodeServer {
  kind: "code-server";
  installation: string;
}

export function canHaveCodeServer(): boolean {
  return process.platform !== "win32" && isObtainable(release);
}

export async function fetchCodeServer(): Promise<CodeServer> {
  return { kind: "code-server", installation: await installFromCondaForge(release) };
}

/** Not `bin/code-server`: that takes Node from PATH, and on Node 20 the extension host hangs. */
function commandLine({ installation }: CodeServer, profile: Profile): [node: string, args: string[]] {
  const entry = join(installation, "share/code-server/out/node/entry.js");
  const config = join(profile.folder, "code-server.yaml");
  return [join(installation, "bin/node"), [entry, `--config=${config}`, ...profile.args]];
}

/** The extension host inherits this, so a developer's API keys must not be in it. */
export function isolatedEnvironment(profile: Profile): NodeJS.ProcessEnv {
  return { HOME: profile.folder, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
}

export async function installInCodeServer(editor: CodeServer, profile: Profile, vsix: string): Promise<void> {
  const [node, args] = commandLine(editor, profile);
  await execa(node, [...args, "--install-extension", vsix, "--force"], {
    env: { ...isolatedEnvironment(profile), EXTENSIONS_GALLERY: "{}" },
    extendEnv: false,
  });
}

interface ServerOptions {
  env: NodeJS.ProcessEnv;
  /** Any free one by default. */
  port?: number;
  trustEverything?: boolean;
}

export function startCodeServer(
  editor: CodeServer,
  profile: Profile,
  { env, port = 0, trustEverything = true }: ServerOptions,
): Promise<ServerProcess> {
  const [node, args] = commandLine(editor, profile);
  args.push(`--bind-addr=127.0.0.1:${port}`, "--auth=none");
  args.push("--disable-telemetry", "--disable-update-check", "--disable-proxy");
  if (trustEverything) args.push("--disable-workspace-trust");
  // code-server lets PORT and CODE_SERVER_HOST outrank its configuration.
  const overrides = { EXTENSIONS_GALLERY: "{}", PORT: undefined, CODE_SERVER_HOST: undefined };
  return startServer(node, args, { ...env, ...overrides });
}

type StartupPaths = Partial<Record<"openFile" | "extensionDevelopmentPath" | "extensionTestsPath", string>>;

export function windowUrl({ address }: ServerProcess, folder: string, paths: StartupPaths): string {
  const payload = Object.entries(paths)
    .filter(([, path]) => path !== undefined)
    .map(([key, path]) => [key, `vscode-remote://${address}${encodeURI(path)}`]);
  return `http://${address}/?${new URLSearchParams({ folder, payload: JSON.stringify(payload) })}`;
}
