import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { type CondaPackage, installFromCondaForge } from "../support/conda.ts";
import { downloads, removeFolder } from "../support/folders.ts";
import { ScriptError } from "../support/script.ts";
import { type ServerProcess, startServer } from "../support/server-process.ts";
import { fetchWeights } from "./weights.ts";
import { PROXY_KEY, startProxy } from "./litellm.ts";

/** Ollama rather than llama.cpp, because it converts safetensors itself and so needs no Python. */
const release: CondaPackage = { name: "ollama", version: "0.24.0", build: "cpu*" };

/** The model was trained on ChatML. Ollama offers tools only if the template has them, and learns from it how a call looks. */
const modelfile = `FROM .
TEMPLATE """{{ if .Tools }}{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ if .ToolCalls }}{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}{{ else }}{{ .Content }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER stop <|im_start|>
`;

interface LiveModel {
  source: string;
  name: string;
  /** Writes what Ollama needs beside the weights. */
  prepare(weights: string): Promise<void>;
}

const chatModel: LiveModel = {
  source: "HuggingFaceTB/SmolLM2-135M-Instruct",
  name: "smollm2-135m-instruct-tools",
  prepare: (weights) => writeFile(join(weights, "Modelfile"), modelfile),
};

const embeddingModel: LiveModel = {
  source: "sentence-transformers/all-MiniLM-L6-v2",
  name: "all-minilm-l6-v2",
  /** Ollama imports no subfolder, which is where the model keeps its pooling, so that goes into its own config. */
  async prepare(weights) {
    const path = join(weights, "config.json");
    const config = JSON.parse(await readFile(path, "utf8")) as object;
    await writeFile(path, JSON.stringify({ ...config, pooling_mode_mean_tokens: true }));
    const modules = [{ type: "sentence_transformers.models.Pooling", path: "." }];
    await writeFile(join(weights, "modules.json"), JSON.stringify(modules));
    await writeFile(join(weights, "Modelfile"), "FROM .\n");
  },
};

/** Serves a small chat model and an embedding model on loopback while `use` runs with their variables. */
export async function withLiveModel<Result>(
  use: (env: Record<string, string>) => Promise<Result>,
): Promise<Result> {
  const installation = await installFromCondaForge(release);
  const ollama = join(installation, process.platform === "win32" ? "Library/bin/ollama.exe" : "bin/ollama");
  // A home of its own leaves the developer's Ollama, its models and its key untouched.
  const home = join(downloads, "ollama-home");
  const env = {
    ...process.env,
    HOME: home,
    USERPROFILE: home,
    OLLAMA_MODELS: join(home, "models"),
    OLLAMA_NO_CLOUD: "1",
  };

  const server = await startServer(ollama, ["serve"], { ...env, OLLAMA_HOST: "127.0.0.1:0" });
  let proxy: ServerProcess | undefined;
  try {
    for (const model of [chatModel, embeddingModel])
      await importModel(model, ollama, { ...env, OLLAMA_HOST: server.address });
    const url = `http://${server.address}/v1`;
    proxy = await startProxy(url, chatModel.name);
    return await use({
      LIVE_MODEL_PROVIDER: "ollama",
      LIVE_MODEL_URL: url,
      LIVE_MODEL_NAME: chatModel.name,
      LIVE_EMBEDDING_NAME: embeddingModel.name,
      ...(proxy && { LIVE_PROXY_URL: `http://${proxy.address}`, LIVE_PROXY_KEY: PROXY_KEY }),
    });
  } finally {
    await proxy?.stop();
    await server.stop();
  }
}

async function importModel(model: LiveModel, ollama: string, env: NodeJS.ProcessEnv): Promise<void> {
  const client = execa({ env, stdin: "ignore", reject: false });
  if (!(await client(ollama, ["show", model.name])).failed) return;

  const weights = await fetchWeights(model.source);
  await model.prepare(weights);
  const { failed, stderr } = await client(ollama, ["create", model.name], { cwd: weights });
  if (failed) throw new ScriptError(`Ollama could not import ${weights}:\n${stderr.slice(-1000)}`);
  await removeFolder(weights);
}
