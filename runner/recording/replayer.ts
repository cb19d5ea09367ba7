import { setTimeout as sleep } from "node:timers/promises";
import { type Json, own } from "../../language/json.ts";
import type { Masker } from "../secrets/mask.ts";
import type { Resources } from "../secrets/resources.ts";
import type { Exchange, Recorded } from "./file.ts";
import { fitsMasked, maskedRequest } from "./masking.ts";
import { type Attempt, type Outcome, PinNames, type Recording, requestOf } from "./recording.ts";
import { standInFor } from "./variables.ts";

/** How long a call that was cancelled waits for that to happen again. */
const CANCELLATION_MILLISECONDS = 5000;

/** A call that the recording cannot answer. */
export interface Miss {
  step: string;
  request: Json;
  /** The step's next request in the recording. */
  recorded?: Json;
}

/** Answers each call from a recording, and lets none out. */
export class Replayer implements Recording {
  readonly isReplay = true;
  miss: Miss | undefined;
  private readonly recorded: Recorded;
  private readonly unused: Map<string, Exchange[]>;
  private readonly pinNames = new PinNames();
  private masker: Masker;

  constructor(recorded: Recorded, masker: Masker) {
    this.recorded = recorded;
    this.masker = masker;
    this.unused = Map.groupBy(recorded.exchanges, ({ step }) => step);
  }

  resourcesFor(resources: Resources): Resources {
    if (resources.masker !== this.masker) this.masker = this.masker.with(resources.masker.credentials);
    return resources.withVariables((name) => standInFor(own(this.recorded.variables, name)), {
      isReplay: true,
    });
  }

  async exchange({ key, call, signal }: Attempt): Promise<Outcome> {
    if (call.whenReplayed !== undefined) return { response: call.whenReplayed };
    // As the file would give it back: without what is undefined.
    const request = JSON.parse(JSON.stringify(maskedRequest(requestOf(call), this.masker))) as Json;
    const unused = this.unused.get(key) ?? [];
    const index = unused.findIndex((exchange) => fitsMasked(exchange.request, request));
    if (index === -1) return this.refuse({ step: key, request, recorded: unused[0]?.request });
    const { response, error, usage, note } = unused.splice(index, 1)[0] as Exchange;
    if (error) return { error };
    if (response !== undefined) return { response, usage, note };
    await sleep(CANCELLATION_MILLISECONDS, undefined, { signal });
    return this.refuse({ step: key, request });
  }

  pin(runId: string, name: string, value: Json): Json {
    return own(this.recorded.pinned, this.pinNames.of(runId, name)) ?? value;
  }

  /** No route, retry or fallback gets past this code. */
  private refuse(miss: Miss): Outcome {
    this.miss ??= miss;
    return { error: { code: "invalid_graph", message: "The recording has no answer to this request." } };
  }
}
