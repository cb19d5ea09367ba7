import { _electron, type Page } from "playwright-core";
import type { Editor } from "./choose.ts";
import { launchChromium } from "./chromium.ts";
import {
  type CodeServer,
  installInCodeServer,
  isolatedEnvironment,
  startCodeServer,
  windowUrl,
} from "./code-server.ts";
import { type Desktop, installInDesktop, withheldVariables } from "./desktop.ts";
import type { Profile } from "./profile.ts";

export interface WindowOptions {
  profile: Profile;
  vsix: string;
  folder: string;
  file?: string;
  trustEverything: boolean;
  env: Record<string, string>;
  /** Called as early as the editor allows, to attach listeners. */
  observe(page: Page): void;
  /** Registers what must be undone when the window closes or fails to open. */
  onClose(release: () => Promise<void>): void;
}

const viewport = { width: 1440, height: 900 };

/** Installs the .vsix and opens a window that Playwright can drive. */
export function openWindow(editor: Editor, options: WindowOptions): Promise<Page> {
  return editor.kind === "desktop" ? openOnDesktop(editor, options) : openInBrowser(editor, options);
}

async function openInBrowser(editor: CodeServer, options: WindowOptions): Promise<Page> {
  const { profile, trustEverything } = options;
  await installInCodeServer(editor, profile, options.vsix);
  const env = { ...isolatedEnvironment(profile), ...options.env };
  const server = await startCodeServer(editor, profile, { env, trustEverything });
  options.onClose(() => server.stop());
  const browser = await launchChromium();
  options.onClose(() => browser.close());

  const page = await browser.newPage({ viewport, permissions: ["clipboard-read", "clipboard-write"] });
  options.observe(page);
  await page.goto(windowUrl(server, options.folder, { openFile: options.file }));
  return page;
}

async function openOnDesktop(editor: Desktop, options: WindowOptions): Promise<Page> {
  await installInDesktop(editor, options.profile, options.vsix);
  const args = [...options.profile.args, "--no-sandbox", "--disable-updates", "--skip-release-notes"];
  if (options.trustEverything) args.push("--disable-workspace-trust");
  args.push(options.folder, ...(options.file ? [options.file] : []));
  const variables = Object.entries({ ...process.env, ...withheldVariables(), ...options.env });
  const env = Object.fromEntries(variables.filter((pair): pair is [string, string] => pair[1] !== undefined));
  const application = await _electron.launch({ executablePath: editor.executable, args, env });
  options.onClose(() => application.close());

  const page = await application.firstWindow();
  options.observe(page);
  await page.setViewportSize(viewport);
  return page;
}
