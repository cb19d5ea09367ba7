import { chartValuesPage } from "./chart-values.ts";
import { commandsPage } from "./commands.ts";
import { agentJsonSchema } from "./json-schema.ts";
import { checksPage, referencePage } from "./reference.ts";

/** The text of each generated file, by its path. A test fails when one differs from what is committed. */
export function generatedFiles(): Record<string, string> {
  return {
    "schemas/agent.schema.json": `${JSON.stringify(agentJsonSchema(), null, 2)}\n`,
    "docs/reference.md": referencePage(),
    "docs/checks.md": checksPage(),
    "docs/cli-reference.md": commandsPage(),
    "docs/chart-values.md": chartValuesPage(),
  };
}
