import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { downloads } from "../support/folders.ts";
import { type ServerProcess, startServer } from "../support/server-process.ts";

const environment = join(downloads, "litellm");
const programs = join(environment, process.platform === "win32" ? "Scripts" : "bin");
const installed = join(environment, "installed");
export const PROXY_KEY = "sk-only-for-this-test";

async function install(): Promise<boolean> {
  if (existsSync(installed)) return true;
  console.error("Installing LiteLLM…");
  try {
    await execa(process.platform === "win32" ? "python" : "python3", ["-m", "venv", "--clear", environment]);
    await execa(join(programs, "pip"), ["install", "--quiet", "litellm[proxy]"]);
  } catch (error) {
    console.error(
      `LiteLLM could not be installed, so its tests are skipped: ${(error as Error).message.slice(0, 500)}`,
    );
    return false;
  }
  await writeFile(installed, "");
  return true;
}

/** A LiteLLM proxy on loopback, in front of one OpenAI-compatible model. Absent where it cannot be installed. */
export async function startProxy(url: string, name: string): Promise<ServerProcess | undefined> {
  if (!(await install())) return undefined;
  const config = join(environment, "proxy.json");
  const model = { model_name: name, litellm_params: { model: `hosted_vllm/${name}`, api_base: url } };
  await writeFile(config, JSON.stringify({ model_list: [model] }));
  const args = ["--config", config, "--host", "127.0.0.1", "--port", "0", "--telemetry", "False"];
  return startServer(join(programs, "litellm"), args, {
    PATH: process.env.PATH,
    HOME: environment,
    LITELLM_MASTER_KEY: PROXY_KEY,
    // Otherwise it fetches these at start.
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
    LITELLM_LOCAL_BLOG_POSTS: "True",
  });
}
