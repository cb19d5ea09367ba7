import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

export type Settings = Record<string, unknown>;

/** No welcome page, no side panels and no requests that the extension did not make. */
const quietSettings: Settings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.enableExperiments": false,
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
};

/** An address that names a file opens it again at each reload, and would otherwise restore no other tab. */
const reloadSettings: Settings = {
  "window.restoreWindows": "preserve",
  "workbench.editor.revealIfOpen": true,
};

/** An editor's settings, state and extensions, kept apart from the developer's own. */
export class Profile {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  get args(): string[] {
    return [
      `--user-data-dir=${join(this.folder, "data")}`,
      `--extensions-dir=${join(this.folder, "extensions")}`,
    ];
  }

  async writeSettings(settings: Settings = {}): Promise<void> {
    const user = join(this.folder, "data", "User");
    await mkdir(user, { recursive: true });
    await writeFile(
      join(user, "settings.json"),
      JSON.stringify({ ...quietSettings, ...reloadSettings, ...settings }, null, 2),
    );
  }
}
