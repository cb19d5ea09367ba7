import { isObject, type Json } from "../../language/json.ts";
import { derived } from "../../language/remembered.ts";
import type { RunEvent } from "../../protocol/events.ts";
import { jsonStart } from "../../protocol/json-start.ts";
import { LargeValueMap } from "../values/large-value-map.ts";
import { isLarge } from "../../language/json-size.ts";
import {
  isSecretKey,
  MASK,
  maskShapes,
  SHAPE_OPENINGS,
  UNFINISHED_SHAPE,
} from "../../protocol/token-shapes.ts";
import { base64FormsOf } from "./base64.ts";
import { SpelledCredential } from "./spellings.ts";

/** Hiding anything shorter would blot out ordinary words. */
const SHORTEST_CREDENTIAL = 6;
const LONG_HOLD = 500;
/** The fields of an event that can hold text from outside. The others are ids and keywords. */
const OPEN_FIELDS = [
  "args",
  "input",
  "memory",
  "passes",
  "names",
  "remember",
  "values",
  "output",
  "result",
  "error",
  "request",
  "response",
  "note",
  "message",
  "comment",
];

/** A large value that passes through many steps is masked once for each list of credentials. */
const maskedUnder = derived((_credentials: SpelledCredential[]) => new LargeValueMap<Json>());

/** `all` adds common token shapes to the credentials in use. A run's own output keeps those: it may be asked for one. */
export type Reach = "credentials" | "all";

/** Stands before every trace, log and report. */
export class Masker {
  credentials: string[] = [];
  /** The longest first, since one may hold another. */
  private spelled: SpelledCredential[] = [];

  constructor(credentials: Iterable<string> = []) {
    this.learn([...new Set(credentials)]);
  }

  add(credential: string): void {
    if (!this.credentials.includes(credential)) this.learn([...this.credentials, credential]);
  }

  with(more: string[]): Masker {
    return new Masker([...this.credentials, ...more]);
  }

  /** Whether serialized JSON holds a credential. */
  findsIn(json: string): boolean {
    if (!this.spelled.some((credential) => credential.mayBeIn(json))) return false;
    const value = JSON.parse(json) as Json;
    return JSON.stringify(this.value(value, "credentials")) !== JSON.stringify(value);
  }

  text(text: string, reach: Reach = "all"): string {
    const masked = this.spelled.reduce((rest, credential) => credential.replaceIn(rest, MASK), text);
    return reach === "all" ? maskShapes(masked) : masked;
  }

  value<Value extends Json>(value: Value, reach?: Reach): Value;
  value(value: Json, reach: Reach = "all"): Json {
    if (typeof value === "string") return this.text(value, reach);
    if (typeof value === "number") return this.text(String(value), "credentials") === MASK ? MASK : value;
    if (Array.isArray(value)) return value.map((item) => this.value(item, reach));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => {
        const isSecret = reach === "all" && typeof inner === "string" && inner !== "" && isSecretKey(key);
        return [this.text(key, reach), isSecret ? MASK : this.value(inner, reach)];
      }),
    );
  }

  event(event: RunEvent, reach: Reach = "all"): RunEvent {
    const masked: Record<string, unknown> = { ...event };
    for (const field of OPEN_FIELDS)
      if (masked[field] !== undefined) masked[field] = this.field(masked[field] as Json, reach);
    return masked as unknown as RunEvent;
  }

  private field(value: Json, reach: Reach): Json {
    if (reach !== "all" || !isLarge(value)) return this.value(value, reach);
    const known = maskedUnder(this.spelled);
    return known.get(value) ?? known.set(value, this.value(value));
  }

  /** The start of a value's text, cut only after masking, so that no credential is left half shown. */
  excerpt(value: NonNullable<Json>, length: number): string {
    const reach = length + Math.max(0, ...this.spelled.map((credential) => credential.reach)) + 200;
    const text = typeof value === "string" ? value : jsonStart(value, reach);
    if (text.length <= length) return text;
    return `${this.text(text.slice(0, reach)).slice(0, length).toWellFormed()}…`;
  }

  /** Masks text that comes in pieces, holding back only an end that could be the start of a credential. */
  stream(emit: (text: string) => void): { write(piece: string): void; end(): void } {
    let held = "";
    let nextLook = 0;
    return {
      write: (piece) => {
        held += piece;
        if (held.length < nextLook) return;
        const cut = this.safeLength(held);
        if (cut > 0) emit(this.text(held.slice(0, cut)));
        held = held.slice(cut);
        // Searching a long end again for each piece would take quadratic time.
        nextLook = held.length > LONG_HOLD ? held.length * 1.25 : 0;
      },
      end: () => {
        if (held !== "") emit(this.text(held));
        held = "";
      },
    };
  }

  private learn(credentials: string[]): void {
    this.credentials = credentials;
    const telling = credentials.filter(({ length }) => length >= SHORTEST_CREDENTIAL);
    this.spelled = [...new Set([...telling, ...telling.flatMap(base64FormsOf)])]
      .sort((one, other) => other.length - one.length)
      .map((form) => new SpelledCredential(form));
  }

  private safeLength(text: string): number {
    const lower = text.replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase());
    const cuts = [
      UNFINISHED_SHAPE.exec(text)?.index ?? text.length,
      ...SHAPE_OPENINGS.map((opening) => startOfUnfinished(lower, opening)),
      ...this.spelled.map((credential) => credential.startOfUnfinished(text)),
    ];
    const cut = Math.min(...cuts);
    // A cut through a finished credential would hide it from both halves.
    const splits =
      cut < text.length && this.text(text.slice(0, cut)) + this.text(text.slice(cut)) !== this.text(text);
    return splits ? 0 : cut;
  }
}

/** Where the text ends in a beginning of `whole`; its length if it does not. */
function startOfUnfinished(text: string, whole: string): number {
  const first = whole.charAt(0);
  for (
    let at = text.indexOf(first, text.length - whole.length + 1);
    at !== -1;
    at = text.indexOf(first, at + 1)
  ) {
    if (whole.startsWith(text.slice(at))) return at;
  }
  return text.length;
}
