import { basename, join } from "node:path";
import type { FrameLocator, Page, Request } from "playwright-core";
import { chooseEditorToDrive } from "../../scripts/editor/choose.ts";
import { Profile, type Settings } from "../../scripts/editor/profile.ts";
import { openWindow } from "../../scripts/editor/window.ts";
import { copyWorkspace } from "../../scripts/editor/workspace.ts";
import { examples, removeFolder, temporaryFolder } from "../../scripts/support/folders.ts";
import { packagedVsix } from "../../scripts/support/vsix.ts";

const themes = {
  light: { id: "Default Light Modern", label: "Light Modern", cssClass: "vs" },
  dark: { id: "Default Dark Modern", label: "Dark Modern", cssClass: "vs-dark" },
  "high-contrast": { id: "Default High Contrast", label: "Dark High Contrast", cssClass: "hc-black" },
};
export type Theme = keyof typeof themes;

export interface EditorOptions {
  /** The window opens a temporary copy of it. `examples/` by default. */
  folder?: string;
  /** Opens `folder` itself, as after a restart. */
  inPlace?: boolean;
  /** Relative to `folder`. */
  file?: string;
  vsix?: string;
  theme?: Theme;
  /** `false` opens the folder in Restricted Mode. */
  trust?: boolean;
  settings?: Settings;
  /** Added to the extension host's environment. */
  env?: Record<string, string>;
}

export interface EditorWindow {
  page: Page;
  /** The copy that the window shows. */
  folder: string;
  /** Runs a palette command by its full title, such as "View: Close All Editors". */
  command(title: string): Promise<void>;
  /** `path` is relative to `folder`. */
  openFile(path: string): Promise<void>;
  reload(): Promise<void>;
  setTheme(theme: Theme): Promise<void>;
  /** The content of a webview, in the order they were opened. */
  webview(index?: number): FrameLocator;
  /** The addresses beyond loopback that the window or its webviews have asked for. */
  outsideRequests(): string[];
  close(): Promise<void>;
}

/** Dialogs are drawn in the page, where a test can see them, and closing never asks about unsaved files. */
const drivableSettings: Settings = {
  "window.dialogStyle": "custom",
  "window.autoDetectColorScheme": false,
  "files.simpleDialog.enable": true,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "editor.cursorBlinking": "solid",
  "workbench.reduceMotion": "on",
};

/** Opens a real VS Code with the packaged extension installed. It takes seconds: share one per suite. */
export async function openEditor(options: EditorOptions = {}): Promise<EditorWindow> {
  const { file, vsix = packagedVsix, theme = "dark", trust = true, env = {} } = options;
  const editor = await chooseEditorToDrive();
  const scratch = await temporaryFolder();
  const releases = [() => removeFolder(scratch)];
  const close = async () => {
    for (const release of releases.splice(0).reverse()) await release();
  };

  try {
    const source = options.folder ?? examples;
    const folder = options.inPlace ? source : await copyWorkspace(source, scratch);
    const profile = new Profile(join(scratch, ".profile"));
    await profile.writeSettings({
      ...drivableSettings,
      ...options.settings,
      "workbench.colorTheme": themes[theme].id,
    });

    const requests: Request[] = [];
    const page = await openWindow(editor, {
      profile,
      vsix,
      folder,
      file: file && join(folder, file),
      trustEverything: trust,
      env,
      observe: (page) => page.context().on("request", (request) => requests.push(request)),
      onClose: (release) => releases.push(release),
    });
    await waitForWorkbench(page);
    await waitForTheme(page, theme);
    if (file) await waitForFile(page, file);

    const command = (title: string) => pick(page, `>${title}`, title);
    return {
      page,
      folder,
      command,
      close,
      async openFile(path) {
        await pick(page, join(folder, path), basename(path));
        await waitForFile(page, path);
      },
      async reload() {
        await Promise.all([page.waitForEvent("load"), command("Developer: Reload Window")]);
        await waitForWorkbench(page);
      },
      async setTheme(name) {
        await command("Preferences: Color Theme");
        await page.locator(".quick-input-box input[placeholder*='Color Theme']").fill(themes[name].label);
        await quickInputRow(page, themes[name].label).click();
        await page.locator(".quick-input-widget").waitFor({ state: "hidden" });
        await waitForTheme(page, name);
      },
      webview: (index = 0) =>
        page.locator("iframe.webview.ready").nth(index).contentFrame().frameLocator("#active-frame"),
      outsideRequests: () => outsideAddresses(requests),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function waitForWorkbench(page: Page) {
  // The editor sets this mark once extensions' commands and languages are registered.
  await page.waitForFunction(() => performance.getEntriesByName("code/didLoadExtensions").length > 0, null, {
    timeout: 60_000,
  });
  await page.locator(".monaco-workbench .part.statusbar").waitFor();
}

function waitForTheme(page: Page, theme: Theme) {
  return page.locator(`.monaco-workbench.${themes[theme].cssClass}`).waitFor();
}

function waitForFile(page: Page, path: string) {
  const editor = `.editor-group-container.active .monaco-editor[data-uri$="/${encodeURI(path)}"]`;
  return page.locator(`${editor} .view-line`).first().waitFor();
}

/**
 * Types into the quick input and clicks a row. The input closes if a starting view takes the focus, so retry.
 * Each attempt waits longer, since a busy machine may need that long to list the rows.
 */
async function pick(page: Page, query: string, label: string) {
  let cause: unknown;
  for (const timeout of [3000, 3000, 6000, 12_000, 24_000]) {
    try {
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(query, { timeout });
      await quickInputRow(page, label).waitFor({ timeout });
    } catch (error) {
      cause = error;
      await page.keyboard.press("Escape");
      continue;
    }
    return quickInputRow(page, label).click();
  }
  throw new Error(`The quick input does not offer "${label}".`, { cause });
}

function quickInputRow(page: Page, label: string) {
  const exactly = new RegExp(`^${label.replace(/[^\w\s]/g, "\\$&")}$`);
  return page.locator(".quick-input-list .label-name").filter({ hasText: exactly }).first();
}

function outsideAddresses(requests: Request[]) {
  const addresses = new Set<string>();
  for (const request of requests) {
    const { protocol, hostname } = new URL(request.url());
    if (!protocol.startsWith("http") || hostname === "127.0.0.1") continue;
    // A webview's own files bear this made-up host. A service worker answers for it from the disk.
    if (hostname.endsWith(".vscode-resource.vscode-cdn.net")) continue;
    addresses.add(request.url());
  }
  return [...addresses];
}
