import { memo, type ReactNode, useCallback } from "react";
import type { ChatTurn } from "../../protocol/playground.ts";
import { shownStatus, STATUSES } from "../../protocol/statuses.ts";
import type { FromView } from "../../protocol/webview.ts";
import { Icon, MockTag, StatusIcon } from "../components/icons.tsx";
import { Failure, Interruption } from "../components/notices.tsx";
import { Questions } from "../components/question.tsx";
import { RunSender } from "../components/run-sender.ts";
import { Value } from "../components/value.tsx";
import { send } from "../host.ts";
import { Said } from "./said.tsx";

function Asked({ turn: { input, attachments, isGuest } }: { turn: ChatTurn }): ReactNode {
  return (
    <div className="asked">
      {isGuest && <p className="source">From another conversation</p>}
      {input === "" ? <span className="muted">No input</span> : <Value value={input} />}
      {attachments.map((name, index) => (
        <span key={index} className="chip">
          <Icon name="file" /> <span>{name}</span>
        </span>
      ))}
    </div>
  );
}

function Replies({ replies }: Pick<ChatTurn, "replies">): ReactNode {
  return replies.map(({ key, text, isArriving, isCut }) => (
    <div key={key}>
      <p className="source">Reply from {key}</p>
      {isCut ? (
        <Value value={`…${text}`} streaming={isArriving} />
      ) : (
        <Said value={text} isArriving={isArriving} />
      )}
    </div>
  ));
}

export const Turn = memo(function Turn({ turn }: { turn: ChatTurn }): ReactNode {
  const { runId, status, until, output, replies, activeStep, error, asked, facts, mockModel } = turn;
  const shown = shownStatus(status, turn.pausedBefore);
  const tell = useCallback((message: FromView) => send({ type: "inTurn", runId, message }), [runId]);
  return (
    <RunSender value={tell}>
      <article className="chat-turn" aria-label={`Run ${runId}`} aria-busy={status === "running"}>
        <Asked turn={turn} />
        <div className="reply">
          {until !== undefined && <p className="source">Up to {until}</p>}
          {output === undefined ? <Replies replies={replies} /> : <Said value={output} />}
          {error && <Failure error={error} />}
          {status === "interrupted" && <Interruption />}
          <Questions asked={asked} />
        </div>
        <footer>
          <span className="run-badge">
            <StatusIcon status={shown} />
            <span className="run-status">
              {STATUSES[shown].label} {shown === "paused" ? `before ${turn.pausedBefore[0]}` : activeStep}
            </span>
          </span>
          {facts.length > 0 && <span>{facts.join(" · ")}</span>}
          {mockModel && <MockTag />}
          <button type="button" className="link" onClick={() => tell({ type: "showTrace" })}>
            Trace
          </button>
          {(status === "waiting" || (status === "running" && turn.isGuest)) && (
            <button type="button" className="link" onClick={() => tell({ type: "stop" })}>
              Cancel Run
            </button>
          )}
        </footer>
      </article>
    </RunSender>
  );
});
