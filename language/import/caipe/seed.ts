/** What a CAIPE source defines, by id, and what its translators share. */
import { UserError } from "../../problems.ts";
import { expandVariables } from "../../variables.ts";
import type { Field } from "../field.ts";
import { THE_OPERATOR } from "../operator.ts";
import { Placeholders } from "../placeholders.ts";
import type { Translation } from "../translation.ts";

const LISTS = ["models", "mcp_servers", "agents", "workflow_configs"] as const;

export interface Entry {
  id: string;
  /** The name of its document. */
  name: string;
  field: Field;
}

/** The entries of a list. An exported agent is its file's only one. */
export function listed(root: Field, list: (typeof LISTS)[number]): Field[] {
  if (!root.at("system_prompt").exists) return root.at(list).items();
  return list === "agents" ? [root] : [];
}

export class Seed {
  readonly translation: Translation;
  readonly placeholders: Placeholders;
  readonly agents: Map<string, Entry>;
  readonly workflows: Map<string, Entry>;
  readonly servers: Map<string, Entry>;

  constructor(roots: Field[], translation: Translation) {
    this.translation = translation;
    this.placeholders = new Placeholders(translation, { owner: THE_OPERATOR });
    this.agents = this.index(roots.flatMap((root) => listed(root, "agents")));
    this.workflows = this.index(roots.flatMap((root) => listed(root, "workflow_configs")));
    this.servers = this.index(roots.flatMap((root) => listed(root, "mcp_servers")));
  }

  /** A seed file expands variables anywhere, and a workflow nowhere. */
  fixed(field: Field): string | undefined {
    const text = field.text();
    if (text === undefined || !LISTS.some((list) => list === field.path[0])) return text;
    return expandVariables(text, (name, fallback) => {
      const outcome = fallback === undefined ? "stays as text" : "became its default";
      this.translation.note(
        "todo",
        field,
        `\`\${${name}}\` ${outcome}, since workflows do not expand variables.`,
      );
      return fallback ?? `\${${name}}`;
    });
  }

  envelope({ name, field }: Entry): object {
    const [title, description] = [field.at("name").text(), field.at("description").text()];
    const about = [...new Set([title, description])].filter(Boolean).join(": ");
    return {
      enabled: this.translation.isEnabled(field) ? undefined : false,
      metadata: { name, description: about || undefined },
    };
  }

  private index(fields: Field[]): Map<string, Entry> {
    const entries = new Map<string, Entry>();
    for (const field of fields) {
      const id = field.at("id").text() || field.at("name").text();
      const at = `${field.file}:${field.line}`;
      if (!id) throw new UserError(`${at}: This entry has neither an "id" nor a "name".`);
      const first = entries.get(id)?.field;
      if (first)
        throw new UserError(`${at}: "${id}" is also defined at ${first.file}:${first.line}. Remove one.`);
      entries.set(id, { id, name: this.placeholders.reserve(id), field });
    }
    return entries;
  }
}
