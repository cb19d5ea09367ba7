/** A tuvl project's documents and prose, found by kind and name wherever their files are. */
import { UserError } from "../../problems.ts";
import type { Field, Place } from "../field.ts";
import { fieldsIn, type Source } from "../source.ts";
import type { Translation } from "../translation.ts";

export interface TuvlDocument {
  /** Empty if it has none, as tests before v2 do. */
  kind: string;
  name: string;
  root: Field;
  spec: Field;
}

export interface Artifact {
  name: string;
  version: number;
  place: Place;
  /** For one written in YAML. */
  spec?: Field;
  /** For one written in Markdown: its text, less the front matter. */
  prose?: string;
}

export const ARTIFACT = /^artifact:\/\/([^@\s]+)(?:@(\d+))?$/;

export class Catalog {
  readonly documents: TuvlDocument[] = [];
  /** The project's Markdown, text and Python files. */
  readonly texts = new Map<string, string>();
  readonly translation: Translation;
  private readonly artifacts: Artifact[] = [];

  private constructor(translation: Translation) {
    this.translation = translation;
  }

  static async of(source: Source, translation: Translation): Promise<Catalog> {
    const catalog = new Catalog(translation);
    for (const file of source.files.filter((path) => /\.(?:ya?ml|md|txt|py)$/i.test(path))) {
      try {
        catalog.read(file, await source.text(file));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        translation.note("todo", { file }, `The file was not imported. ${error.message}`);
      }
    }
    return catalog;
  }

  private read(file: string, text: string): void {
    if (/\.ya?ml$/i.test(file)) {
      for (const root of fieldsIn(file, text)) this.addDocument(root);
      return;
    }
    this.texts.set(file, text);
    const [, head, prose = ""] = /^---\n(.*?)\n---[ \t]*(?:\n|$)(.*)$/s.exec(text) ?? [];
    const [matter] = head !== undefined && /(?:^|\/)artifacts\//.test(file) ? fieldsIn(file, head) : [];
    const name = matter?.at("name").text();
    if (name === undefined) return;
    this.artifacts.push({
      name,
      version: matter?.at("version").number() ?? 1,
      place: { file },
      prose: prose.trimStart(),
    });
  }

  private addDocument(root: Field): void {
    const [kind = "", name = ""] = [root.at("kind").text(), root.at("metadata", "name").text()];
    const spec = root.at("spec").exists ? root.at("spec") : root;
    // These label a document, and change nothing that it does.
    root.at("version").take();
    for (const key of ["schema_version", "generated_from"]) root.at("metadata", key).take();
    this.documents.push({ kind, name, root, spec });
    if (kind === "Artifact" && this.translation.isEnabled(root))
      this.artifacts.push({ name, version: root.at("metadata", "version").number() ?? 1, place: root, spec });
  }

  ofKind(...kinds: string[]): TuvlDocument[] {
    return this.documents.filter(({ kind }) => kinds.includes(kind));
  }

  /** The one that a field names, with `artifact://` or without. Without a version it is the latest. */
  artifact(field: Field): Artifact | undefined {
    const written = field.text() ?? "";
    const [, name = written, version] = ARTIFACT.exec(written) ?? [];
    const found = this.artifacts
      .filter(
        (artifact) =>
          artifact.name === name && (version === undefined || artifact.version === Number(version)),
      )
      .sort((one, other) => other.version - one.version)[0];
    if (!found) this.translation.note("todo", field, `The project has no artifact \`${written}\`.`);
    return found;
  }

  /** Copies the file that a field names, as an artifact or by its path. One that is absent is left to the checker. */
  fileFor(field: Field): string {
    const written = (field.text() ?? "").replaceAll("\\", "/").replace(/^\.\//, "");
    const [, name] = ARTIFACT.exec(written) ?? [];
    const path = name === undefined ? written : (this.artifact(field)?.place.file ?? `artifacts/${name}.md`);
    const text = this.texts.get(path);
    if (text !== undefined) this.translation.copy(path, text);
    return path;
  }
}
