import { UserError } from "../problems.ts";
import type { FileSystem } from "../project/load.ts";
import type { Version } from "./file.ts";
import { listVersions, notPublished, readVersion, refusalOf } from "./read.ts";
import { formatRef, type VersionRef } from "./reference.ts";

/** What the checker knows of a project's versions: all their names, and the contents of those that were wanted. */
export class Published {
  readonly refs: VersionRef[];
  private readonly names: Set<string>;
  private readonly contents = new Map<string, Version | UserError>();
  /** Reads one afresh, and refuses it if it is missing or altered. */
  readonly open: (ref: VersionRef) => Promise<Version>;

  private constructor(refs: VersionRef[], open: Published["open"]) {
    this.open = open;
    this.refs = refs;
    this.names = new Set(refs.map(formatRef));
  }

  /** Only versions that the texts may name are opened, so a long history costs a run nothing. */
  static async load(fs: FileSystem, root: string, texts: string[]): Promise<Published> {
    const published = new Published(await listVersions(fs, root), (ref) => readVersion(fs, root, ref));
    const pinning = published.refs.length > 0 ? texts.filter((text) => /@\d/.test(text)) : [];
    for (const ref of published.refs) {
      const name = formatRef(ref);
      if (pinning.some((text) => text.includes(name)))
        published.contents.set(name, await published.open(ref).catch(refusalOf));
    }
    return published;
  }

  /** Whether the text names a version that has not been opened. */
  lacksAnyIn(text: string): boolean {
    return (
      /@\d/.test(text) && [...this.names].some((name) => !this.contents.has(name) && text.includes(name))
    );
  }

  get(name: string): Version | undefined {
    const content = this.contents.get(name);
    return content instanceof UserError ? undefined : content;
  }

  faultOf(
    ref: VersionRef,
  ): { code: "unknown-resource" | "unusable-resource"; message: string; replacement?: string } | undefined {
    if (!this.names.has(formatRef(ref))) return { code: "unknown-resource", ...notPublished(ref, this.refs) };
    const content = this.contents.get(formatRef(ref));
    return content instanceof UserError ? { code: "unusable-resource", message: content.message } : undefined;
  }
}
