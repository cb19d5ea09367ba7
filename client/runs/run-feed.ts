import type { QuestionsMessage } from "../../protocol/webview.ts";
import type { WebviewPage } from "../editor/webview-page.ts";
import type { TrackedRun } from "./tracked-run.ts";

/** What a page has been told of a run since it loaded, so that it is sent only what it lacks. */
export class RunFeed {
  private readonly page: WebviewPage;
  private readonly withReplies: boolean;
  private told: { run?: TrackedRun; events: number; interrupted: boolean; paused: string } | undefined;
  private asked = "";

  /** `withReplies` includes the pieces of replies that are still arriving. */
  constructor(page: WebviewPage, { withReplies }: { withReplies: boolean }) {
    this.page = page;
    this.withReplies = withReplies;
  }

  showQuestions(message: QuestionsMessage): void {
    const asked = JSON.stringify([message.more, message.questions.map(({ id, refusal }) => [id, refusal])]);
    if (asked !== this.asked) this.page.send(message);
    this.asked = asked;
  }

  showRun(run: TrackedRun | undefined): void {
    const before = this.told?.run === run ? this.told : undefined;
    const interrupted = run?.status === "interrupted";
    const unsent = run?.events.slice(before?.events) ?? [];
    const events = this.withReplies ? unsent : unsent.filter(({ type }) => type !== "text.delta");
    const pausedBefore = run?.status === "running" ? run.pausedBefore : [];
    const paused = pausedBefore.join();
    this.told = { run, events: run?.events.length ?? 0, interrupted, paused };
    if (events.length > 0 || before?.interrupted !== interrupted || before.paused !== paused) {
      this.page.send({
        type: "run",
        id: run?.ref.runId,
        interrupted,
        pausedBefore,
        continued: before !== undefined,
        events,
      });
    }
  }
}
