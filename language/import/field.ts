import { isObject, type Json, valueAt } from "../json.ts";
import type { Path } from "../yaml/tree.ts";

/** Where in the source something is. Lines count from 1. */
export interface Place {
  file: string;
  line?: number;
}

interface Origin {
  file: string;
  lineOf(path: Path): number;
}

/**
 * A value of a source document, which may be absent or of any type. It knows its place, and which of its parts
 * were read, so that the report can list the rest and nothing is lost silently.
 */
export class Field implements Place {
  readonly path: Path;
  /** The value, without counting as read. Null is taken for absent. */
  readonly peek: Json | undefined;
  private readonly origin: Origin;
  private readonly parts = new Map<string | number, Field>();
  private isTaken = false;

  constructor(value: Json | undefined, path: Path, origin: Origin) {
    this.peek = value ?? undefined;
    this.path = path;
    this.origin = origin;
  }

  get file(): string {
    return this.origin.file;
  }

  get line(): number {
    return this.origin.lineOf(this.path);
  }

  get key(): string {
    return String(this.path.at(-1) ?? "");
  }

  get exists(): boolean {
    return this.peek !== undefined;
  }

  at(...keys: (string | number)[]): Field {
    return keys.reduce<Field>((field, key) => {
      const part =
        field.parts.get(key) ?? new Field(valueAt(field.peek, [key]), [...field.path, key], field.origin);
      field.parts.set(key, part);
      return part;
    }, this);
  }

  /** The whole value, all of which now counts as read. */
  take(): Json | undefined {
    this.isTaken = true;
    return this.peek;
  }

  /** A value of another type stays unread, here and below, and so is reported. */
  text(): string | undefined {
    return this.exists && typeof this.peek !== "object" ? String(this.take() as string | number) : undefined;
  }

  number(): number | undefined {
    const isNumeric =
      typeof this.peek === "number" || (typeof this.peek === "string" && /^-?\d+(?:\.\d+)?$/.test(this.peek));
    return isNumeric ? Number(this.take()) : undefined;
  }

  /** Also the words that YAML 1.1 takes for booleans. */
  flag(): boolean | undefined {
    const word = typeof this.peek === "object" ? "" : String(this.peek);
    if (!/^(?:true|yes|on|false|no|off)$/i.test(word)) return undefined;
    this.take();
    return /^(?:true|yes|on)$/i.test(word);
  }

  /** A list's items. Any other value is its own only item. */
  items(): Field[] {
    if (Array.isArray(this.peek)) return this.peek.map((_item, index) => this.at(index));
    return this.exists ? [this] : [];
  }

  texts(): string[] {
    return this.items().flatMap((item) => item.text() ?? []);
  }

  /** A mapping's values, each of which has its `key`. */
  entries(): Field[] {
    return isObject(this.peek) ? Object.keys(this.peek).map((key) => this.at(key)) : [];
  }

  /** The outermost parts that hold something, and of which nothing was read. */
  unread(): Field[] {
    if (this.isTaken || !this.exists || this.peek === "") return [];
    if (typeof this.peek !== "object") return [this];
    const wasOpened = this.parts.size > 0;
    const parts = Array.isArray(this.peek) ? this.items() : this.entries();
    return wasOpened || parts.length === 0 ? parts.flatMap((part) => part.unread()) : [this];
  }
}
