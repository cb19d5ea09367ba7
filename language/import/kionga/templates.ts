/** Kionga's `{input}`, `{context}` and `{node-id}`, as Liquid. */
import { literally } from "../../templates/literally.ts";
import type { Field } from "../field.ts";
import { textBeforeTag } from "../liquid.ts";
import type { Translation } from "../translation.ts";
import { givesJson, handlesErrors, isJson, type Node } from "./graph.ts";

export const PLACEHOLDER = /\{([a-z][a-z0-9-]*)\}/g;

/** Their value in Kionga is what they pass on. Their result here is a verdict. */
export function passesOn({ kind }: Node): boolean {
  return ["condition", "router", "approval"].includes(kind);
}

/** A template that is one `{{ }}` would keep a structure, where Kionga has text. */
function printed(name: string, mayBeJson: boolean): string {
  return mayBeJson ? `{{ ${name} | append: "" }}` : `{{ ${name} }}`;
}

export function arrivedText(node: Node): string {
  return printed("previous", node.inbound.some(givesJson));
}

export class Templates {
  /** The nodes that some template has read. */
  readonly read = new Set<Node>();
  private readonly nodes: Map<string, Node>;
  private readonly translation: Translation;

  constructor(nodes: Node[], translation: Translation) {
    this.nodes = new Map(nodes.map((node) => [node.id, node]));
    this.translation = translation;
  }

  /** `text` is all or part of the setting at `place`. */
  of(text: string, node: Node, place: Field): string {
    const parts = text.split(PLACEHOLDER);
    const isAlone = parts.length === 3 && parts[0] === "" && parts[2] === "";
    let [template, pending] = ["", ""];
    for (const [index, part] of parts.entries()) {
      const tag = index % 2 === 1 ? this.valueOf(part, node, place, isAlone) : undefined;
      if (tag === undefined) pending += index % 2 === 1 ? `{${part}}` : part;
      else if (tag !== "") [template, pending] = [template + textBeforeTag(pending) + tag, ""];
    }
    return template + literally(pending);
  }

  /** Undefined where the braces stay. */
  private valueOf(name: string, node: Node, place: Field, isAlone: boolean): string | undefined {
    if (name === "input") return "{{ input }}";
    if (name === "context") {
      if (place.key === "system" || node.inbound.length === 0) return "";
      return isAlone ? arrivedText(node) : "{{ previous }}";
    }
    const source = this.nodes.get(name);
    if (source?.kind === "input") return "{{ input }}";
    if (!source || source === node || source.ancestors.has(node)) return undefined;
    if (!node.ancestors.has(source)) {
      const message = `\`{${name}}\` stays as text, since no edge leads from \`${name}\` to \`${node.id}\`. Kionga filled it if that node happened to finish first.`;
      this.translation.note("todo", place, message);
      return undefined;
    }
    this.read.add(source);
    const result = `steps.${name}${passesOn(source) ? "_in" : ""}`;
    const isCertain = node.certain.has(source);
    if (isCertain && !handlesErrors(source)) return printed(result, isAlone && isJson(source));
    if (!isCertain) {
      const message = `\`{${name}}\` is filled only in a run that comes to \`${node.id}\` by way of \`${name}\`.`;
      this.translation.note("changed", place, message);
    }
    const ways = source.outbound.filter(({ to }) => to === node || node.ancestors.has(to));
    const values = [...new Set(ways.map(({ port }) => (port === "error" ? `${result}_error` : result)))];
    const branches = values.map((value) => `if ${value} != nil %}{{ ${value} }}`);
    return `{% ${branches.join("{% els")}{% else %}{${name}}{% endif %}`;
  }
}
