import { type ReactNode, useLayoutEffect } from "react";
import type { ChatTurn, TurnsMessage } from "../../protocol/playground.ts";
import { Icon } from "../components/icons.tsx";
import { useStickToEnd } from "../components/use-stick-to-end.ts";
import { send } from "../host.ts";
import { Button } from "../toolkit.ts";
import { useFolded, useLatest } from "../use-messages.ts";
import { Composer } from "./composer.tsx";
import { Turn } from "./turn.tsx";

function updateTurns(before: ChatTurn[] | undefined, { order, changed }: TurnsMessage): ChatTurn[] {
  const byRun = new Map([...(before ?? []), ...changed].map((turn) => [turn.runId, turn]));
  return order.flatMap((runId) => byRun.get(runId) ?? []);
}

function Log({ turns, remembers }: { turns: ChatTurn[]; remembers: boolean }): ReactNode {
  const scroller = useStickToEnd(true);
  const newest = turns.at(-1)?.runId;
  // A new message is followed even by someone who had scrolled back.
  useLayoutEffect(() => {
    if (newest !== undefined) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [newest, scroller]);
  return (
    <div ref={scroller} className="chat" role="log" aria-label="Conversation" tabIndex={0}>
      {turns.map((turn) => (
        <Turn key={turn.runId} turn={turn} />
      ))}
      {turns.length === 0 && (
        <div className="empty">
          <Icon name="comment-discussion" />
          <span>Each message runs the workflow as it is in the editor, saved or not.</span>
          <span>
            {remembers
              ? "It remembers this conversation."
              : "It has no memory, so each message stands alone."}
          </span>
        </div>
      )}
    </div>
  );
}

export function PlaygroundView(): ReactNode {
  const composer = useLatest("composer");
  const turns = useFolded("turns", updateTurns) ?? [];
  if (!composer) return null;
  const { workflow } = composer;
  if (!workflow) {
    return (
      <div className="empty">
        Chat with a workflow while you write it.
        <Button onClick={() => send({ type: "run" })}>Choose a Workflow</Button>
      </div>
    );
  }
  return (
    <>
      <header className="bar">
        <h1>{workflow.name}</h1>
      </header>
      <Log turns={turns} remembers={workflow.remembers} />
      <Composer key={workflow.id} composer={composer} />
    </>
  );
}
