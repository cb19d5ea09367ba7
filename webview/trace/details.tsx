import type { ReactNode } from "react";
import type { Json } from "../../protocol/events.ts";
import { send } from "../host.ts";
import { IconButton, MockTag, StatusIcon } from "../icons.tsx";
import type { ShownRun } from "../shown-run.ts";
import { Failure } from "./notices.tsx";
import { messagesOf, type Row, repliesOf } from "./rows.ts";
import { useStickToEnd } from "./use-stick-to-end.ts";
import { Value } from "./value.tsx";

function Reply({ row: { key, status, visit } }: { row: Row }): ReactNode {
  if (!visit?.streamed) return null;
  return <Value title={`Reply from ${key}`} value={visit.streamed} streaming={status === "running"} />;
}

function Request({ request }: { request: Json }): ReactNode {
  const messages = messagesOf(request);
  if (!messages) return <Value title="Request" value={request} />;
  return messages.map(({ role, content }, index) => (
    <Value key={index} title={`Prompt (${role})`} value={content} />
  ));
}

export function RunDetails({ run, rows }: { run: ShownRun; rows: Row[] }): ReactNode {
  const scroller = useStickToEnd(run.status === "running");
  return (
    <div ref={scroller} className="details" role="region" aria-label="Input and reply" tabIndex={0}>
      <Value title="Input" value={run.state.started?.input ?? null} />
      {run.state.output !== null || run.status === "completed" ? (
        <Value title="Output" value={run.state.output} />
      ) : (
        repliesOf(rows).map((row) => <Reply key={row.key} row={row} />)
      )}
    </div>
  );
}

export function StepDetails({ row, onClose }: { row: Row; onClose: () => void }): ReactNode {
  const scroller = useStickToEnd(row.status === "running");
  const { key, step, status, visit } = row;
  return (
    <div ref={scroller} className="details" role="region" aria-label={`Details of ${key}`} tabIndex={0}>
      <header>
        <StatusIcon status={status} />
        <strong>{key}</strong>
        {visit?.mockModel && <MockTag />}
        <span className="bar-detail">{visit && visit.attempts > 1 && `${visit.attempts} attempts`}</span>
        <IconButton
          icon="go-to-file"
          label="Go to Step"
          onClick={() => send({ type: "revealStep", step, focus: true })}
        />
        <IconButton icon="close" label="Back to the Run" onClick={onClose} />
      </header>
      {!visit && <p className="muted">No route that the run took leads to this step.</p>}
      {visit?.error && <Failure error={visit.error} visit={key} />}
      {visit && <Value title="Input" value={visit.input} />}
      {visit?.request !== undefined && <Request request={visit.request} />}
      {visit?.log !== undefined && <Value title="Log" value={visit.log} />}
      {visit?.result === undefined ? <Reply row={row} /> : <Value title="Output" value={visit.result} />}
    </div>
  );
}
