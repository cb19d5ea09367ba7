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
  private readonly offsets = new Map<YamlNode, Uint32Array>();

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

  private fixOf(finding: Finding, located: Located, marked: Span): Problem["fix"] {
    const { path, replacement, rewrite, insertion, addition } = finding;
    const edit = (title: string, { start, end }: Span, text: string): Problem["fix"] => ({
      title,
      edits: [{ start, end, text }],
    });
    if (addition) {
      const mapping = locate(this.document.yaml.root, addition.path);
      const added = addEntry(this.text, mapping, addition.keys, addition.value);
      return added && edit(addition.title, added, added.text);
    }
    if (located.path.length !== path.length) return undefined;
    if (insertion) {
      const { end } = this.textSpan({ path, within: { start: insertion.at - 1, end: insertion.at } });
      return edit(insertion.title, { start: end, end }, insertion.text);
    }
    // A block scalar's header and last line break are not the value's to change.
    if (!finding.within && !finding.onKey && /[|>]/.test(this.text[located.start] ?? "")) return undefined;
    const rewritten = rewrite?.(this.text.slice(located.start, located.end));
    if (rewritten !== undefined) return edit(`Change to ${rewritten}`, located, rewritten);
    return replacement === undefined
      ? undefined
      : edit(`Change to "${replacement.trim()}"`, marked, replacement);
  }

  problemOf(finding: Finding): Problem {
    const located = locate(this.document.yaml.root, finding.path);
    const { start, end } = this.markedSpan(finding, located);
    const fix = this.fixOf(finding, located, { start, end });
    return { code: finding.code, message: finding.message, start, end, fix };
  }
}
