import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import JSZip from "jszip";
import manifest from "../../package.json" with { type: "json" };
import { repository } from "./folders.ts";

/** Where `npm run package` writes. */
export const packagedVsix: string = join(repository, `${manifest.name}-${manifest.version}.vsix`);

/** Returns the extension's folder: exactly the files that a user would get. */
export async function unzipVsix(vsix: string, destination: string): Promise<string> {
  const archive = await JSZip.loadAsync(await readFile(vsix));
  for (const entry of archive.file(/^extension\//)) {
    const path = join(destination, entry.name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, await entry.async("nodebuffer"));
  }
  return join(destination, "extension");
}
