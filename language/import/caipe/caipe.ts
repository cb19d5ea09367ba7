import type { Field } from "../field.ts";
import type { Importer } from "../importer.ts";
import { holdsDocument } from "../marks.ts";
import { isDataPath } from "../source.ts";
import { addAgent } from "./agent.ts";
import { addServer, modelOf } from "./resources.ts";
import { listed, Seed } from "./seed.ts";
import { addWorkflow } from "./workflow.ts";

function has(field: Field, ...keys: string[]): boolean {
  return keys.every((key) => field.at(key).exists);
}

function isAgent(field: Field): boolean {
  const namesModel = has(field.at("model"), "id", "provider") || has(field, "model_id", "model_provider");
  return has(field, "name", "system_prompt") && namesModel;
}

function isCaipe(root: Field): boolean {
  return (
    !has(root, "kind") &&
    (listed(root, "agents").some(isAgent) ||
      Array.isArray(root.at("workflow_configs").peek) ||
      listed(root, "mcp_servers").some((server) => has(server, "id", "transport", "endpoint")) ||
      (has(root, "mcp_servers") &&
        listed(root, "models").some((model) => has(model, "model_id", "provider"))))
  );
}

function recognises(_path: string, text: string): boolean {
  if (!/system_prompt|workflow_configs|mcp_servers/.test(text)) return false;
  return holdsDocument(
    text,
    isCaipe,
    /^workflow_configs:|^[ \t]*(?:builtin_tools|model_provider|allowed_tools|interrupt_on):/m.test(text),
  );
}

export const caipe: Importer = {
  name: "CAIPE",
  recognises,
  async translate(source, translation) {
    const roots: Field[] = [];
    for (const file of source.files.filter(isDataPath))
      if (recognises(file, await source.text(file))) roots.push(...(await source.documents(file)));
      else translation.note("dropped", { file }, "It is neither an agent nor a seed file of CAIPE.");

    const seed = new Seed(roots, translation);
    for (const model of roots.flatMap((root) => listed(root, "models"))) {
      const about = [model.at("name").text(), model.at("description").text()].filter(Boolean).join(": ");
      modelOf(model, seed, about || undefined);
    }
    for (const server of seed.servers.values()) addServer(server, seed);
    for (const agent of seed.agents.values()) addAgent(agent, "chat", seed);
    for (const workflow of seed.workflows.values()) addWorkflow(workflow, seed);
    for (const root of roots) translation.dropUnread(root);
  },
};
