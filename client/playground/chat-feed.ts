import type { ChatTurn, ComposerMessage } from "../../protocol/playground.ts";
import type { WebviewPage } from "../editor/webview-page.ts";

/** What the playground has been told since it loaded, so that it is sent only what it lacks. */
export class ChatFeed {
  private readonly page: WebviewPage;
  private composer = "";
  private turns = new Set<ChatTurn>();

  constructor(page: WebviewPage) {
    this.page = page;
  }

  show(composer: ComposerMessage, turns: ChatTurn[]): void {
    const changed = turns.filter((turn) => !this.turns.has(turn));
    if (changed.length > 0 || turns.length !== this.turns.size)
      this.page.send({ type: "turns", order: turns.map(({ runId }) => runId), changed });
    this.turns = new Set(turns);
    const written = JSON.stringify(composer);
    if (written !== this.composer) this.page.send(composer);
    this.composer = written;
  }
}
