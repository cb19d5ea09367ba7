/** The stored journal holds a large value once, however many steps hand it on. */
import { type Json, type JsonObject, valueAt } from "../../language/json.ts";
import type { RunEvent } from "../../protocol/events.ts";
import type { Masker } from "../secrets/mask.ts";
import { LargeValueMap } from "./large-value-map.ts";
import { isLarge, sizeOf } from "../../language/json-size.ts";

/** The event's place in the journal, and then the keys that lead to a value. */
type Place = (string | number)[];

/** An event as it is stored. It has null at each place that repeats an earlier one. */
type StoredEvent = RunEvent & { repeats?: [place: Place, earlier: Place][] };

/** A run's output is left whole, so that its last entry can be read without the others. */
const FIELDS = ["input", "args", "request", "response", "result", "passes", "names"];
/** About what an event takes without its values. */
const EVENT_CHARACTERS = 100;

/** Is given each of a run's events, in order. */
export class Repeats {
  /** How much the journal holds. */
  characters = 0;
  private readonly masker: Masker;
  private readonly places = new LargeValueMap<Place>();
  private events = 0;

  constructor(masker: Masker) {
    this.masker = masker;
  }

  leftOutOf(event: RunEvent): StoredEvent {
    const index = this.events++;
    let stored: StoredEvent = event;
    const repeats: [Place, Place][] = [];
    this.characters += EVENT_CHARACTERS;
    for (const field of FIELDS) {
      const value = (event as unknown as JsonObject)[field];
      if (value === undefined) continue;
      const rest = this.leftOutOfValue(value, [index, field], repeats);
      this.characters += sizeOf(rest).characters;
      if (rest !== value) stored = { ...stored, [field]: rest, repeats };
    }
    return stored;
  }

  private leftOutOfValue(value: Json, place: Place, repeats: [Place, Place][]): Json {
    if (!isLarge(value)) return value;
    const earlier = this.places.get(value);
    if (earlier) {
      repeats.push([place, earlier]);
      return null;
    }
    this.places.set(value, place);
    if (typeof value === "string") return value;
    const before = repeats.length;
    // A place is stored unmasked, so none leads through a key that holds a credential.
    const restOf = (part: Json, key: string): Json =>
      isLarge(part) && this.masker.text(key, "credentials") === key
        ? this.leftOutOfValue(part, [...place, key], repeats)
        : part;
    const rest = Array.isArray(value)
      ? value.map((item, index) => restOf(item, String(index)))
      : Object.fromEntries(
          Object.entries(value as JsonObject).map(([key, part]) => [key, restOf(part, key)]),
        );
    return repeats.length > before ? rest : value;
  }
}

/** Takes a whole stored journal, and fills in its events where they stand. */
export function withRepeats(events: StoredEvent[]): RunEvent[] {
  const journal = events as unknown as Json;
  for (const event of events) {
    if (!event.repeats) continue;
    for (const [place, earlier] of event.repeats) {
      const holder = valueAt(journal, place.slice(0, -1));
      if (holder) Reflect.set(holder as object, place.at(-1) as string, valueAt(journal, earlier) ?? null);
    }
    delete event.repeats;
  }
  return events;
}
