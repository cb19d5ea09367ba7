import type { ControlAction, EventOf } from "../../protocol/events.ts";
import type { Journal } from "./journal.ts";

export interface Control {
  action: ControlAction;
  message: string;
  by: string;
}

/** As a person asked for it. The number orders the requests of a store. */
export type ControlRequest = Control & { request: number; at: number };

/** What people and supervisors have told the run's agents. The journal has each at the turn where it took effect. */
export class Controls {
  private readonly journal: Journal;
  private readonly applied = new Map<string, EventOf<"agent.controlled">[]>();
  /** For each request, the visits that have had it. */
  private readonly takers = new Map<number, Set<string>>();
  private requests: ControlRequest[] = [];

  constructor(journal: Journal) {
    this.journal = journal;
    for (const event of journal.past) if (event.type === "agent.controlled") this.note(event);
  }

  offer(requests: ControlRequest[]): void {
    this.requests = requests;
  }

  /** Those that the journal has for a turn. */
  before(key: string, turn: number): Control[] {
    return this.applied.get(`${key} ${turn}`) ?? [];
  }

  apply(key: string, step: string, turn: number, { action, message, by }: Control, request?: number): void {
    this.note(
      this.journal.record({ type: "agent.controlled", key, step, turn, action, message, by, request }),
    );
  }

  /** A request reaches every agent that was running when it was made or, if none was, the next to take a turn. */
  applyRequests(key: string, step: string, turn: number): void {
    const startedAt = this.journal.state.visits.get(key)?.startedAt ?? 0;
    for (const control of this.requests) {
      const takers = this.takers.get(control.request);
      if (!takers || (!takers.has(key) && startedAt <= control.at))
        this.apply(key, step, turn, control, control.request);
    }
  }

  private note(event: EventOf<"agent.controlled">): void {
    const { key, turn, request } = event;
    this.applied.set(`${key} ${turn}`, [...(this.applied.get(`${key} ${turn}`) ?? []), event]);
    if (request !== undefined)
      this.takers.set(request, (this.takers.get(request) ?? new Set<string>()).add(key));
  }
}
