import type { Access } from "../documents/access.ts";
import { agentFile, agentName } from "../starter/agent-name.ts";
import { freeName } from "../suggest.ts";
import { literally } from "../templates/literally.ts";
import { variableName } from "../variables.ts";
import type { Place } from "./field.ts";
import type { Translation } from "./translation.ts";

export const RESOURCES_FILE = agentFile("resources");

/** Names a project's documents, and stands in for those that the source only mentions. */
export class Placeholders {
  private readonly translation: Translation;
  private readonly access: Access | undefined;
  private readonly names = new Map<string, string>();
  private readonly taken = new Set(["resources", "default"]);

  /** `access` guards each stand-in, for a system that grants rights to each resource by itself. */
  constructor(translation: Translation, access?: Access) {
    this.translation = translation;
    this.access = access;
  }

  /** A name that no other document has. */
  reserve(wanted: string): string {
    const name = freeName(agentName(wanted) || "unnamed", this.taken);
    this.taken.add(name);
    return name;
  }

  /** The name for the resource of this sort and id. `define` runs at its first mention. */
  once(sort: string, id: string, define: (name: string) => void, wanted = id): string {
    const key = `${sort} ${id}`;
    const known = this.names.get(key);
    if (known !== undefined) return known;
    const name = this.reserve(wanted);
    this.names.set(key, name);
    define(name);
    return name;
  }

  private add(kind: string, name: string, spec: object): void {
    const access = kind === "AgentModel" ? undefined : this.access;
    this.translation.add(RESOURCES_FILE, { kind, metadata: { name }, spec: { ...spec, access } });
  }

  model(id: string, place: Place): string {
    return this.once("model", id, (name) => {
      const [model, api_base, api_key] = ["model", "url", "api key"].map((part) => variable(name, part));
      this.add("AgentModel", name, { provider: "openai", model, api_base, api_key });
      this.todo(place, "model", name, `Set \`${model}\`, \`${api_base}\` and \`${api_key}\`, or rewrite it`);
    });
  }

  connection(type: "http" | "mcp" | "a2a", id: string, place: Place): string {
    return this.once(type, id, (name) => {
      const url = variable(name, type === "http" ? "url" : `${type} url`);
      this.add("Connection", name, { type, url });
      this.todo(place, "connection", name, `Set \`${url}\`, and add its credentials`);
    });
  }

  knowledge(id: string, place: Place): string {
    return this.once("knowledge", id, (name) => {
      this.add("Knowledge", name, { sources: [{ path: `knowledge/${name}` }] });
      this.todo(place, "knowledge base", name, `Put its documents in knowledge/${name}, or name their place`);
    });
  }

  storage(id: string, place: Place): string {
    return this.once("storage", id, (name) => {
      this.add("Connection", name, { type: "storage", folder: `datasets/${name}` });
      this.todo(place, "dataset", name, `Put its files in datasets/${name}, or name its bucket`);
    });
  }

  /** It fails when it is reached, so the caller's other paths can run. */
  workflow(id: string, place: Place): string {
    return this.once("workflow", id, (name) => {
      const file = agentFile(name);
      const advice = `The workflow "${name}" is not in the source. Replace the placeholder in ${file}.`;
      const steps = [{ id: "missing", kind: "Response", status: "failed", response: literally(advice) }];
      this.translation.add(file, {
        kind: "Workflow",
        metadata: { name },
        spec: { access: this.access, steps },
      });
      this.translation.note("todo", place, advice);
    });
  }

  private todo(place: Place, what: string, name: string, advice: string): void {
    const message = `The source does not define the ${what} \`${name}\`. ${advice} in ${RESOURCES_FILE}.`;
    const isGuarded = this.access && what !== "model";
    this.translation.note(
      "todo",
      place,
      isGuarded ? `${message} Say who may use it under its \`access\`.` : message,
    );
  }
}

function variable(name: string, part: string): string {
  return `\${${variableName(`${name} ${part}`)}}`;
}
