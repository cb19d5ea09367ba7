import { PROJECT_FILE } from "../documents/project.ts";
import { freeName } from "../suggest.ts";
import { toYaml, yamlDocument } from "../yaml/documents.ts";
import type { Field, Place } from "./field.ts";
import type { TokenTest } from "./find-credentials.ts";

export const REPORT_FILE = "IMPORT.md";

/** `changed`: it works, but not quite as it did. `dropped`: it is gone. `todo`: the user has to act. */
export type Verdict = "todo" | "changed" | "dropped";

export interface ReportLine extends Place {
  verdict: Verdict;
  message: string;
}

/** What an importer makes of a source: the new project's files, and the report. */
export class Translation {
  /** The name of the project. */
  name: string;
  readonly holdsToken: TokenTest;
  private readonly documents = new Map<string, object[]>();
  private readonly copies = new Map<string, string>();
  private readonly lines = new Map<string, ReportLine>();
  private readonly variables = new Map<string, string>();

  constructor(name: string, holdsToken: TokenTest) {
    this.name = name;
    this.holdsToken = holdsToken;
  }

  /** Adds a document to a `*.agent.yaml` file. Keys whose value is undefined are left out. */
  add(path: string, document: object): void {
    const documents = this.documents.get(path) ?? [];
    this.documents.set(path, documents);
    documents.push(document);
  }

  /** Adds any other file, such as a prompt or a script. */
  copy(path: string, text: string): void {
    this.copies.set(path, text);
  }

  /** Messages name keys and steps. They never quote a value, which may be a credential. */
  note(verdict: Verdict, { file, line }: Place, message: string): void {
    this.lines.set(`${file}:${line}:${message}`, { verdict, file, line, message });
  }

  /** Reports a setting as dropped, if the source has it. */
  drop(field: Field, reason: string): void {
    if (field.take() !== undefined) this.note("dropped", field, `\`${field.key}\`: ${reason}`);
  }

  /** A switch that is on unless the source says otherwise. Any word that is not a clear yes turns it off. */
  isEnabled(holder: Field): boolean {
    const field = holder.at("enabled");
    const written = field.flag();
    if (written === undefined && field.take() !== undefined)
      this.note(
        "todo",
        field,
        "`enabled` is neither true nor false, and is read as false. Write one of them, and import again.",
      );
    return written ?? !field.exists;
  }

  /** Call it last for each document: whatever the importer did not read is reported. */
  dropUnread(document: Field): void {
    for (const field of document.unread()) {
      const name = field.path.slice(field.path.findLastIndex((key) => typeof key === "string")).join(".");
      this.note("dropped", field, `\`${name}\` has no counterpart here.`);
    }
  }

  /** A variable's name that stands for this value and no other. */
  variableFor(value: string, wanted: string): string {
    const { variables } = this;
    const name = freeName(wanted, { has: (taken) => (variables.get(taken) ?? value) !== value });
    variables.set(name, value);
    return name;
  }

  get report(): ReportLine[] {
    return [...this.lines.values()].sort(
      (one, other) => one.file.localeCompare(other.file, "en") || (one.line ?? 0) - (other.line ?? 0),
    );
  }

  get isEmpty(): boolean {
    return this.documents.size === 0;
  }

  /** By path from the new project's folder. */
  get files(): Map<string, string> {
    const project = { kind: "Project", metadata: { name: this.name } };
    const documents = [...this.documents, [PROJECT_FILE, [project]] as const];
    return new Map([
      ...documents.map(([path, values]) => [path, toYaml(values.map(yamlDocument), true)] as const),
      ...this.copies,
    ]);
  }
}
