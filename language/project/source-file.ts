import { basename } from "node:path";
import { PROJECT_FILE } from "../documents/project.ts";
import { DOCUMENT_KINDS, type DocumentKind } from "../documents/registry.ts";
import { valueAt } from "../json.ts";
import { LIMITS } from "../limits.ts";
import type { Problem } from "../problems.ts";
import { Lines, type Position } from "../yaml/lines.ts";
import { type ItemCache, parseYaml } from "../yaml/parse.ts";
import { Document } from "./document.ts";

/** Why a file has no text. */
export type FileFault = Pick<Problem, "code" | "message">;

export const TOO_LARGE: FileFault = {
  code: "too-large",
  message: "The file is larger than 10 MB. Split it into several.",
};

const KIND_LINE = new RegExp(`kind["']?\\s*:\\s*["']?(${DOCUMENT_KINDS.join("|")})\\b`, "g");

export function isYamlPath(path: string): boolean {
  return /\.ya?ml$/i.test(path);
}

export function isAgentPath(path: string): boolean {
  return /\.agent\.ya?ml$/i.test(path) || basename(path) === PROJECT_FILE;
}

function kindsMentionedIn(text: string): Set<DocumentKind> {
  return new Set(Array.from(text.matchAll(KIND_LINE), (found) => found[1] as DocumentKind));
}

/** One version of a YAML file. It is parsed only when its documents are first needed. */
export class SourceFile {
  readonly path: string;
  readonly text: string;
  readonly fault: FileFault | undefined;
  /** A quick look at the text, which may claim too much. Finding a model then parses no workflow. */
  readonly mayHold: Set<DocumentKind>;
  private parsed: Document[] | undefined;
  private cache: ItemCache | undefined;
  private knownLines: Lines | undefined;

  constructor(path: string, text: string, earlier?: SourceFile, fault?: FileFault) {
    this.path = path;
    this.mayHold = kindsMentionedIn(text);
    const isTooLarge = text.length > LIMITS.fileBytes / 3 && Buffer.byteLength(text) > LIMITS.fileBytes;
    this.fault = fault ?? (isTooLarge ? TOO_LARGE : undefined);
    // A lone CR ends a line in YAML and in LSP. The swap keeps every offset.
    this.text = this.fault ? "" : text.replaceAll(/\r(?!\n)/g, "\n");
    this.cache = earlier?.cache;
  }

  get isProjectFile(): boolean {
    return basename(this.path) === PROJECT_FILE;
  }

  /** Whether the file may be ours, as far as can be told without parsing it. */
  get isCandidate(): boolean {
    return this.mayHold.size > 0 || isAgentPath(this.path);
  }

  /** Only ours: in a file of any other name, those of our kinds that have no `apiVersion`. */
  get documents(): Document[] {
    if (this.parsed) return this.parsed;
    const { documents, cache } = parseYaml(this.isCandidate ? this.text : "", this.cache);
    this.cache = cache;
    const isAgentFile = isAgentPath(this.path);
    this.parsed = documents
      .filter(({ root, problems }) => root.value !== null || problems.length > 0)
      .map((yaml) => new Document(this, yaml))
      .filter(({ kind, value, yaml }) => {
        if (isAgentFile) return true;
        if (kind) return valueAt(value, ["apiVersion"]) === undefined;
        // Broken YAML can hide the kind from the parser.
        const text = this.text.slice(yaml.start, yaml.end);
        return (
          yaml.problems.length > 0 &&
          new RegExp(`^${KIND_LINE.source}`, "m").test(text) &&
          !/^apiVersion/m.test(text)
        );
      });
    return this.parsed;
  }

  get lines(): Lines {
    this.knownLines ??= new Lines(this.text);
    return this.knownLines;
  }

  positionAt(offset: number): Position {
    return this.lines.positionAt(offset);
  }
}
