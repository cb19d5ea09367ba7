import type { Verdict } from "../steps/executor.ts";
import type { Journal } from "./journal.ts";

interface Asker {
  key: string;
  step: string;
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
  ask(id: string, asker: Asker, message: string): Promise<Verdict> {
    const decided = this.journal.pastDecision(id);
    if (decided) return Promise.resolve(decided);
    if (!this.journal.state.approvals.has(id))
      this.journal.record({ type: "approval.requested", ...asker, id, message });
    return new Promise((answer) => {
      this.open.set(id, { ...asker, answer });
      this.onAsked();
    });
  }

  decide(id: string, verdict: Verdict): void {
    const asker = this.open.get(id);
    if (!asker) return;
    this.open.delete(id);
    this.journal.record({ type: "approval.decided", key: asker.key, step: asker.step, id, ...verdict });
    asker.answer(verdict);
  }

  withdrawAll(): void {
    this.open.clear();
  }
}
