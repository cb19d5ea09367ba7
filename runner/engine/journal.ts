import type { JsonObject } from "../../language/json.ts";
import type { EventBody, EventOf, Remembered, RunEvent } from "../../protocol/events.ts";
import { RunState } from "../../protocol/run-state.ts";
import type { Masker } from "../secrets/mask.ts";
import { Repeats } from "../values/repeats.ts";
import { LiveVisits } from "./live-visits.ts";

/** Steps without effects are cheap to do again, so their entries wait this long to share one write. */
const BATCH_MILLISECONDS = 25;

/** Stores one batch, which `withRepeats` makes whole again. With `durable`, it is on the disk when the promise settles. */
export type JournalSink = (events: RunEvent[], journal: Journal, durable: boolean) => Promise<void>;

export interface JournalOptions {
  /** The entries of the run so far, when it is resumed. */
  past: RunEvent[];
  masker: Masker;
  /** Absent for a run that is not kept. */
  sink?: JournalSink;
  /** Is given each new event, masked. */
  listener?: (event: RunEvent) => void;
}

/** What the keys of one flow's visits start with. */
export function prefixOf(key: string): string {
  return key.slice(0, key.lastIndexOf("/") + 1);
}

export interface PastCall {
  finished?: EventOf<"call.finished">;
}

/** A run's events, with their real values. It only grows. */
export class Journal {
  readonly state: RunState;
  readonly past: RunEvent[] = [];
  readonly masker: Masker;
  readonly live = new LiveVisits();
  readonly visitedSteps = new Set<string>();
  readonly remembered: Remembered[] = [];
  private readonly openWrites = new Set<string>();
  /** By the prefix of their keys, which the visits of one flow share. */
  private readonly finishes = new Map<string, EventOf<"step.finished">[]>();
  private readonly options: JournalOptions;
  private readonly pastCalls = new Map<string, PastCall>();
  private readonly decisions = new Map<string, EventOf<"approval.decided">>();
  private readonly edits = new Map<string, JsonObject[]>();
  private readonly repeats: Repeats;
  private unwritten: RunEvent[] = [];
  private written: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  constructor(options: JournalOptions) {
    this.options = options;
    this.masker = options.masker;
    this.state = new RunState();
    this.repeats = new Repeats(options.masker);
    for (const event of options.past) {
      this.repeats.leftOutOf(event);
      this.apply(event);
      this.recall(event);
    }
  }

  /** About how long it is as JSON, with a large value counted once. */
  get characters(): number {
    return this.repeats.characters;
  }

  private recall(event: RunEvent): void {
    this.past.push(event);
    if (event.type === "approval.decided") this.decisions.set(event.id, event);
    else if (event.type === "names.edited")
      this.edits.set(event.key, [...this.pastEdits(event.key), event.names]);
    else if (event.type === "step.finished") {
      const prefix = prefixOf(event.key);
      const finishes = this.finishes.get(prefix) ?? [];
      this.finishes.set(prefix, finishes);
      finishes.push(event);
    } else if (event.type === "call.started" || event.type === "call.finished") {
      this.pastCalls.set(
        `${event.key} ${event.call} ${event.attempt}`,
        event.type === "call.finished" ? { finished: event } : {},
      );
    }
  }

  /** Takes over an entry of the run that this one is forked from, as if an earlier process had written it. */
  inherit(event: RunEvent): void {
    this.recall(this.record(event));
  }

  /** An attempt that began before this process took the run up. */
  pastCall(key: string, call: number, attempt: number): PastCall | undefined {
    return this.pastCalls.get(`${key} ${call} ${attempt}`);
  }

  pastFinishes(prefix: string): EventOf<"step.finished">[] {
    return this.finishes.get(prefix) ?? [];
  }

  pastEdits(key: string): JsonObject[] {
    return this.edits.get(key) ?? [];
  }

  /** Whether the visit has sent a write and has had no answer. */
  hasOpenWrite(key: string): boolean {
    return this.openWrites.has(key);
  }

  private apply(event: RunEvent): void {
    this.state.apply(event);
    if (event.type === "step.started") {
      this.live.add(event.key, event.parent);
      this.visitedSteps.add(event.step);
    } else if (event.type === "step.finished") {
      this.live.delete(event.key, this.state.visits.get(event.key)?.parent);
      if (event.remember) this.remembered.push(event.remember);
    } else if (event.type === "call.started" && event.write) this.openWrites.add(event.key);
    else if (event.type === "call.finished") this.openWrites.delete(event.key);
  }

  pastDecision(id: string): EventOf<"approval.decided"> | undefined {
    return this.decisions.get(id);
  }

  record<Body extends EventBody>(body: Body): Body & { at: number } {
    const event = Object.assign(body, { at: Date.now() });
    this.apply(event);
    const stored = this.repeats.leftOutOf(event);
    if (this.options.sink) {
      this.unwritten.push(stored);
      // A failed write is not lost here: it also fails every later flush.
      this.timer ??= setTimeout(() => void this.flush().catch(() => undefined), BATCH_MILLISECONDS);
    }
    this.options.listener?.(this.masker.event(event));
    return event;
  }

  /** Shows a reply as it arrives. The pieces are not kept. */
  textStream(key: string, step: string): { write(piece: string): void; end(): void } | undefined {
    const { listener } = this.options;
    return (
      listener &&
      this.masker.stream((text) => listener({ type: "text.delta", key, step, text, at: Date.now() }))
    );
  }

  flush(durable = false): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const events = this.unwritten;
    this.unwritten = [];
    const { sink } = this.options;
    if (sink && events.length > 0) this.written = this.written.then(() => sink(events, this, durable));
    return this.written;
  }
}
