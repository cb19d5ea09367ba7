import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type ServerProcess, startServer } from "../support/server-process.ts";
import { installFromPyPi } from "./python.ts";

export const PROXY_KEY = "sk-only-for-this-test";

/** A LiteLLM proxy on loopback, in front of one OpenAI-compatible model. Absent where it cannot be installed. */
export async function startProxy(url: string, name: string): Promise<ServerProcess | undefined> {
  const programs = await installFromPyPi("litellm", ["litellm[proxy]"]);
  if (!programs) return undefined;
  const environment = dirname(programs);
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
