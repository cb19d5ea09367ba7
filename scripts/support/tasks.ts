import { execa } from "execa";
import { repository } from "./folders.ts";
import { ScriptError } from "./script.ts";
import { packagedVsix } from "./vsix.ts";

/** Runs one of the project's tools, and shows its output only if it fails. */
export async function runTool(program: string, ...args: string[]): Promise<void> {
  const options = { cwd: repository, preferLocal: true, stdin: "ignore", all: true, reject: false } as const;
  const { failed, all, shortMessage } = await execa(program, args, options);
  if (failed) throw new ScriptError(`${all}\n${shortMessage}`.trim());
}

export function build(): Promise<void> {
  return runTool("node", "esbuild.mjs");
}

export function packageExtension(): Promise<void> {
  return runTool(
    "vsce",
    "package",
    "--no-dependencies",
    "--allow-missing-repository",
    "--no-rewrite-relative-links",
    `--out=${packagedVsix}`,
  );
}
