import type { Source } from "./source.ts";
import type { Translation } from "./translation.ts";

/** Translates one other system's files. `importers.ts` lists them all. */
export interface Importer {
  /** The system's name, as users know it. */
  name: string;
  /**
   * Whether this YAML or JSON file bears a mark that only that system's files have. The editor asks on every
   * keystroke, and about any file, so look at the text before parsing it.
   */
  recognises(path: string, text: string): boolean;
  /** A weaker test, for a source that the user named and in which nothing was recognised. */
  accepts?(path: string, text: string): boolean;
  /** For a system whose files name one another: the folder to import when one of them is given. */
  folderOf?(file: string): string;
  /** Throws a `UserError` only if nothing can be made of the source. */
  translate(source: Source, translation: Translation): Promise<void>;
}
