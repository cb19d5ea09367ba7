import type { Json } from "../../language/json.ts";

/** A `Map` would compare a long text with every other of its length, so only the latest few are kept. */
const KEPT_TEXTS = 16;

/** Notes something about large values, to find it again when a later step hands the same value on. */
export class LargeValueMap<Note> {
  private readonly structures = new WeakMap<object, Note>();
  /** The one that was used last comes last. */
  private readonly texts: { text: Json; note: Note }[] = [];

  get(value: Json): Note | undefined {
    if (typeof value !== "string") return this.structures.get(value as object);
    const at = this.texts.findLastIndex(({ text }) => text === value);
    if (at === -1) return undefined;
    this.texts.push(...this.texts.splice(at, 1));
    return this.texts.at(-1)?.note;
  }

  set(value: Json, note: Note): Note {
    if (typeof value !== "string") this.structures.set(value as object, note);
    else if (this.texts.push({ text: value, note }) > KEPT_TEXTS) this.texts.shift();
    return note;
  }
}
