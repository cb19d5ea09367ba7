import type { Finding, Problem, Span } from "../problems.ts";
import { addEntry } from "../yaml/edits.ts";
import { lineEnd } from "../yaml/lines.ts";
import { scalarOffsets, spanWithin } from "../yaml/scalar-offsets.ts";
import { type Located, locate, type Path, type YamlNode } from "../yaml/tree.ts";
import type { Document } from "./document.ts";

export interface Place {
  path: Path;
  onKey?: boolean;
  within?: Span;
}

/** Turns places in one document into offsets in its file. */
export class Placer {
  private readonly document: Document;
  private readonly text: string;
  /** Kept, since one long prompt may hold many places. */
  private readonly offsets = new Map<YamlNode, number[]>();

  constructor(document: Document) {
    this.document = document;
    this.text = document.file.text;
  }

  /** The exact text of a key, a scalar or a part of one, without its quotes. */
  textSpan({ path, onKey, within }: Place): Span {
    const located = locate(this.document.yaml.root, path);
    const { value } = located.node;
    if (onKey && located.key) return this.unquoted(located.key);
    if (!within || typeof value !== "string") return this.unquoted(located);
    const offsets = this.offsets.get(located.node) ?? scalarOffsets(this.text, located, value);
    this.offsets.set(located.node, offsets);
    return spanWithin(this.text, located, value, within, offsets);
  }

  private unquoted({ start, end }: Span): Span {
    return end - start > 2 && /["']/.test(this.text[start] ?? "")
      ? { start: start + 1, end: end - 1 }
      : { start, end };
  }

  /** What to underline: never nothing, and never more than a line of a collection. */
  private markedSpan(place: Place, located: Located): Span {
    const isExact = located.path.length === place.path.length;
    const { node, key, start, end } = located;
    const isCollection = node.entries !== undefined || node.items !== undefined;
    if (key && (!isExact || start === end || (isCollection && !node.flow))) return key;
    if (isExact && (place.within || !isCollection || (place.onKey && key))) {
      const span = this.textSpan(place);
      if (place.within || span.end <= lineEnd(this.text, span.start)) return span;
    }
    return { start, end: Math.min(end, lineEnd(this.text, start)) };
  }

  problemOf(finding: Finding): Problem {
    const { code, message, replacement, addition } = finding;
    const { root } = this.document.yaml;
    const { start, end } = this.markedSpan(finding, locate(root, finding.path));
    const problem: Problem = { code, message, start, end };
    const added = addition && addEntry(this.text, locate(root, addition.path), addition.keys, addition.value);
    if (added) problem.fix = { title: addition.title, edits: [added] };
    else if (replacement !== undefined) {
      problem.fix = {
        title: `Change to "${replacement.trim()}"`,
        edits: [{ start, end, text: replacement }],
      };
    }
    return problem;
  }
}
