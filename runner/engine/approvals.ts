import type { Question, Verdict } from "../../protocol/events.ts";
import type { Journal } from "./journal.ts";

interface Asker {
  key: string;
  step: string;
}

export function expiryIn(seconds: number | undefined): number | undefined {
  return seconds === undefined ? undefined : Math.round(Date.now() + seconds * 1000);
}

/** The questions that a run has put to people. A step that waits for one holds nothing but a promise. */
export class Approvals {
  private readonly journal: Journal;
  private readonly onAsked: () => void;
  private readonly open = new Map<string, Asker & { answer(verdict: Verdict): void }>();

  constructor(journal: Journal, onAsked: () => void) {
    this.journal = journal;
    this.onAsked = onAsked;
  }

  get count(): number {
    return this.open.size;
  }

  /** `id` is the same each time that a resumed step comes to this question. */
  ask(id: string, asker: Asker, question: Question, scripted?: Verdict): Promise<Verdict> {
    const decided = this.journal.pastDecision(id);
    if (decided) return Promise.resolve(decided);
    if (!this.journal.state.approvals.has(id))
      this.journal.record({ type: "approval.requested", ...asker, id, ...question });
    return new Promise((answer) => {
      this.open.set(id, { ...asker, answer });
      if (scripted) this.decide(id, scripted);
      else this.onAsked();
    });
  }

  /** Says whether a step was waiting for it. */
  decide(id: string, verdict: Verdict): boolean {
    const asker = this.open.get(id);
    if (!asker) return false;
    this.open.delete(id);
    this.journal.record({ type: "approval.decided", key: asker.key, step: asker.step, id, ...verdict });
    asker.answer(verdict);
    return true;
  }

  withdraw(keys: string[]): void {
    if (keys.length === 0) return;
    const withdrawn = new Set(keys);
    for (const [id, { key }] of this.open) if (withdrawn.has(key)) this.open.delete(id);
  }
}
