import type { ReactNode } from "react";
import type { Json } from "../../protocol/events.ts";
import { repliesOf } from "../../protocol/replies.ts";
import type { VisitState } from "../../protocol/run-state.ts";
import { formatFork, formatUsage } from "../../protocol/trace-text.ts";
import { IconButton, MockTag } from "../components/icons.tsx";
import { Failure } from "../components/notices.tsx";
import { useStickToEnd } from "../components/use-stick-to-end.ts";
import { Value } from "../components/value.tsx";
import { send } from "../host.ts";
import { type ShownRun, visitStatus } from "../run/shown-run.ts";
import { RowIcon } from "./row-cells.tsx";
import { messagesOf, type Row } from "./rows.ts";
import { revealRow } from "./step-table.tsx";
import { Control, Turns } from "./turns.tsx";

interface VisitProps {
  visit: VisitState;
  run: ShownRun;
}

function Reply({ visit, run }: VisitProps): ReactNode {
  if (!visit.streamed) return null;
  const streaming = visitStatus(visit, run) === "running";
  return <Value title={`Reply from ${visit.key}`} value={visit.streamed} streaming={streaming} />;
}

function Request({ request }: { request: Json }): ReactNode {
  const messages = messagesOf(request);
  if (!messages) return <Value title="Request" value={request} />;
  return messages.map(({ role, content }, index) => (
    <Value key={index} title={`Prompt (${role})`} value={content} />
  ));
}

export function RunDetails({ run }: { run: ShownRun }): ReactNode {
  const scroller = useStickToEnd(run.status === "running");
  return (
    <div ref={scroller} className="details" role="region" aria-label="Input and reply" tabIndex={0}>
      {run.state.started?.fork && <p className="muted">{formatFork(run.state.started.fork)}</p>}
      <Value title="Input" value={run.state.started?.input ?? null} />
      {run.state.output !== null || run.status === "completed" ? (
        <Value title="Output" value={run.state.output} />
      ) : (
        repliesOf(run.state).map((visit) => <Reply key={visit.key} visit={visit} run={run} />)
      )}
    </div>
  );
}

function VisitDetails({ visit, run }: VisitProps): ReactNode {
  const log = run.agents.of(visit.key);
  const request = log?.prompt ?? visit.request;
  return (
    <>
      {visit.error && <Failure error={visit.error} visit={visit.key} />}
      <Value title="Input" value={visit.input} />
      {request !== undefined && <Request request={request} />}
      {log && <Turns entries={log.entries} />}
      {visit.log !== undefined && <Value title="Log" value={visit.log} />}
      {visit.result === undefined ? (
        log?.isThinking !== false && <Reply visit={visit} run={run} />
      ) : (
        <Value title="Output" value={visit.result} />
      )}
    </>
  );
}

/** An item or a round: what went into its first step, and what came of its last. */
function RepeatDetails({ row: { children } }: { row: Row }): ReactNode {
  const [first, last] = [children[0]?.visit, children.at(-1)?.visit];
  return (
    <>
      {last?.error && <Failure error={last.error} visit={last.key} />}
      {first && <Value title="Input" value={first.input} />}
      {last?.result !== undefined && <Value title={`Output of ${last.step}`} value={last.result} />}
    </>
  );
}

function factsOf({ attempts, usage }: VisitState): string {
  const [tokens, ...cost] = formatUsage(usage, false);
  return [
    ...(attempts > 1 ? [`${attempts} attempts`] : []),
    ...(tokens ? [`${tokens} (${usage.input_tokens} in, ${usage.output_tokens} out)`] : []),
    ...cost,
  ].join(" · ");
}

export function StepDetails({
  row,
  run,
  onClose,
}: {
  row: Row;
  run: ShownRun;
  onClose: () => void;
}): ReactNode {
  const scroller = useStickToEnd(row.status === "running");
  const { status, visit, control } = row;
  const key = control?.key ?? visit?.key ?? row.label;
  return (
    <div ref={scroller} className="details" role="region" aria-label={`Details of ${key}`} tabIndex={0}>
      <header>
        <RowIcon row={row} />
        <strong>{key}</strong>
        {visit?.mockModel && <MockTag />}
        <span className="bar-detail">{visit && factsOf(visit)}</span>
        {visit && (
          <IconButton
            icon="repo-forked"
            label="Fork from Here"
            onClick={() => send({ type: "fork", key: visit.key })}
          />
        )}
        {status !== "paused" && (
          <IconButton icon="go-to-file" label="Go to Step" onClick={() => revealRow(row)} />
        )}
        <IconButton icon="close" label="Back to the Run" onClick={onClose} />
      </header>
      {status === "skipped" && <p className="muted">No route that the run took leads to this step.</p>}
      {status === "paused" && <p className="muted">The debugger has stopped before this step.</p>}
      {control && <Control control={control} />}
      {visit ? <VisitDetails visit={visit} run={run} /> : <RepeatDetails row={row} />}
    </div>
  );
}
