import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { downloads } from "../support/folders.ts";
import { messageOf, ScriptError } from "../support/script.ts";

const hub = process.env.HF_ENDPOINT || "https://huggingface.co";
const files = [
  "config.json",
  "special_tokens_map.json",
  "tokenizer_config.json",
  "tokenizer.json",
  "model.safetensors",
];

/** Returns a folder with the model's weights and tokenizer, downloading what is not there yet. */
export async function fetchWeights(model: string): Promise<string> {
  const folder = join(downloads, "weights", model);
  await mkdir(folder, { recursive: true });
  for (const file of files) {
    const path = join(folder, file);
    if (!existsSync(path)) await download(`${hub}/${model}/resolve/main/${file}`, path);
  }
  return folder;
}

async function download(url: string, path: string): Promise<void> {
  console.error(`Downloading ${url}`);
  try {
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`status ${response.status}`);
    // Renamed once complete, so that an interrupted download is started again.
    await writeFile(`${path}.part`, response.body);
    await rename(`${path}.part`, path);
  } catch (error) {
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    throw new ScriptError(
      `The download failed (${messageOf(cause)}). Check the connection, or set HF_ENDPOINT to a mirror.`,
    );
  }
}
