import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { type Browser, chromium } from "playwright-core";
import which from "which";
import { repository } from "../support/folders.ts";
import { ScriptError } from "../support/script.ts";

const installedBrowsers = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];

async function downloadChromium(): Promise<string> {
  const executable = chromium.executablePath();
  if (existsSync(executable)) return executable;
  const playwright = join(repository, "node_modules/playwright-core/cli.js");
  const { failed } = await execa(process.execPath, [playwright, "install", "--no-shell", "chromium"], {
    stdio: "inherit",
    reject: false,
  });
  if (!failed) return executable;
  throw new ScriptError(
    "The editor tests need a browser. None is installed, and Playwright could not download one. " +
      "Install Chromium, Chrome or Edge, or set AGENTGRAPH_CHROMIUM to its path.",
  );
}

export async function findChromium(): Promise<string> {
  const requested = process.env.AGENTGRAPH_CHROMIUM;
  for (const name of requested ? [requested] : installedBrowsers) {
    const executable = await which(name, { nothrow: true });
    if (executable) return executable;
  }
  if (requested) throw new ScriptError(`AGENTGRAPH_CHROMIUM is "${requested}", which is not a program.`);
  return downloadChromium();
}

/** A headless browser that can reach nothing but loopback. */
export async function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: await findChromium(),
    args: ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}
