import type { Json } from "../../language/json.ts";
import { hiddenIn } from "../secrets/hidden.ts";
import type { Masker } from "../secrets/mask.ts";
import type { Resources } from "../secrets/resources.ts";
import type { Exchange, Recorded } from "./file.ts";
import { maskedRequest, maskedResponse } from "./masking.ts";
import { type Attempt, type Outcome, PinNames, type Recording, requestOf } from "./recording.ts";
import { shapeOf } from "./variables.ts";

function sorted<Value>(values: Map<string, Value>): Record<string, Value> | undefined {
  if (values.size === 0) return undefined;
  return Object.fromEntries([...values].sort(([one], [other]) => (one < other ? -1 : 1)));
}

/** Puts item 10 after item 9, in every locale. */
function orderOf({ step }: Exchange): string {
  return step.replaceAll(/\d+/g, (digits) => digits.padStart(9, "0"));
}

/** Makes each call for real, and keeps it. */
export class Recorder implements Recording {
  readonly isReplay = false;
  private readonly exchanges: Exchange[] = [];
  private readonly variables = new Map<string, string>();
  private readonly pinned = new Map<string, Json>();
  private readonly pinNames = new PinNames();
  private readonly maskers = new Set<Masker>();

  /** It came to no call, although it looked for a key or an address. */
  get lackedSetting(): boolean {
    return this.exchanges.length === 0 && this.variables.size > 0;
  }

  /** An outage, which says nothing of how the outside answers. */
  get gotNoAnswer(): boolean {
    return this.exchanges.at(-1)?.response === undefined;
  }

  resourcesFor(resources: Resources): Resources {
    this.maskers.add(resources.masker);
    return resources.withVariables((name) => {
      const value = resources.get(name);
      this.variables.set(name, shapeOf(value));
      return value;
    });
  }

  async exchange(attempt: Attempt): Promise<Outcome> {
    const { key, call, signal } = attempt;
    if (call.whenReplayed !== undefined) return attempt.send();
    // A copy, since an agent goes on adding to its messages.
    const exchange: Exchange = { step: key, request: structuredClone(requestOf(call)) };
    this.exchanges.push(exchange);
    const outcome = await attempt.send();
    if (!signal.aborted) Object.assign(exchange, outcome);
    return outcome;
  }

  pin(runId: string, name: string, value: Json): Json {
    const key = this.pinNames.of(runId, name);
    if (!this.pinned.has(key)) this.pinned.set(key, value);
    return this.pinned.get(key) as Json;
  }

  /** Masked, and by step, so that the timing of parallel branches makes no difference. Nothing, if a replay needs nothing. */
  content(allowSideEffects: boolean): Recorded | undefined {
    if (this.exchanges.length + this.variables.size === 0) return undefined;
    const known = [...this.maskers].reduce((all, other) => all.with(other.credentials));
    const masker = known.with(
      this.exchanges.flatMap(({ response = null }) => hiddenIn(response, maskedResponse(response, known))),
    );
    const exchanges = this.exchanges
      .map(({ step, request, response, error, usage, note }) => ({
        step,
        request: maskedRequest(request, masker),
        response: response === undefined ? undefined : maskedResponse(response, masker),
        error: error && { ...error, message: masker.text(error.message), retry_after_ms: undefined },
        usage,
        note: note && masker.text(note),
      }))
      .sort((one, other) => Number(orderOf(one) > orderOf(other)) - Number(orderOf(one) < orderOf(other)));
    return {
      side_effects: allowSideEffects || undefined,
      variables: sorted(this.variables),
      pinned: sorted(this.pinned),
      exchanges,
    };
  }
}
