import type { ForkOrigin, Json, RunError, RunEvent, Usage } from "./events.ts";
import { jsonStart } from "./json-start.ts";
import type { RunState, VisitState } from "./run-state.ts";
import { shortened } from "./shorten.ts";

const PREVIEW_LENGTH = 300;

export function formatDuration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function formatCost(cost: number): string {
  return String(Number(cost.toPrecision(3)));
}

export function formatError(error: RunError): string {
  const place = error.file === undefined ? "" : `${error.file}:${error.line}: `;
  return `${place}${error.message.replaceAll(/\p{Cc}+/gu, " ")} (${error.code})`;
}

/** As JSON, so that a reply's line breaks and control codes cannot pose as lines of the trace. */
function preview(value: Json): string {
  const text = jsonStart(value, PREVIEW_LENGTH);
  return shortened(text, PREVIEW_LENGTH);
}

export function formatUsage(usage: Usage, mockModel: boolean): string[] {
  return [
    ...(usage.total_tokens > 0 ? [`${usage.total_tokens} tokens`] : []),
    ...(usage.cost > 0 ? [`cost ${formatCost(usage.cost)}`] : []),
    ...(mockModel ? ["mock model"] : []),
  ];
}

export function formatFork({ run, from, also }: ForkOrigin): string {
  const others = Object.entries(also).map(([step, reason]) => `${step}, which ${reason}`);
  return `Fork of run ${run} from ${[from.join(", "), ...others].join(", and from ")}`;
}

function visitLines(visit: VisitState, mocked: boolean, withValues: boolean): string[] {
  const route = visit.signal === undefined || visit.signal === "default" ? "" : ` → ${visit.signal}`;
  const facts = [
    `${visit.status}${route}`,
    visit.reused ? "reused" : formatDuration(visit.durationMs ?? 0),
    ...formatUsage(visit.usage, visit.mockModel),
    ...(visit.attempts > 1 ? [`${visit.attempts} attempts`] : []),
    ...(mocked ? ["mocked by the test"] : []),
  ];
  const result = visit.result === undefined || !withValues ? [] : [`    out: ${preview(visit.result)}`];
  return [
    `${visit.status === "failed" ? "✗" : "✓"} ${visit.key} (${visit.kind})  ${facts.join(" · ")}`,
    ...(withValues ? [`    in:  ${preview(visit.request ?? visit.input)}`] : []),
    ...(visit.error ? [`    error: ${formatError(visit.error)}`] : result),
  ];
}

function eventLines(runId: string, event: RunEvent, state: RunState, withValues: boolean): string[] {
  switch (event.type) {
    case "run.started":
      return [
        `▶ ${event.workflow}${event.version ? `@${event.version}` : ""}  run ${runId}`,
        ...(event.fork ? [`    ${formatFork(event.fork)}`] : []),
        ...(withValues ? [`    input: ${preview(event.input)}`] : []),
        ...(event.attachments ? [`    attached: ${preview(event.attachments.map(({ name }) => name))}`] : []),
      ];
    case "run.resumed":
      return [`▶ run ${runId} resumed`];
    case "step.finished": {
      const visit = state.visits.get(event.key);
      return visit ? visitLines(visit, event.mocked === true, withValues) : [];
    }
    case "step.skipped":
      return [`- ${event.step}  skipped`];
    case "call.finished":
      // A script's output is among these, and must not pose as lines of the trace.
      return (event.note?.split(/\r?\n/) ?? []).map(
        (line) => `  ${event.key}: ${line.replaceAll(/\p{Cc}/gu, " ")}`,
      );
    case "call.started":
      return event.attempt > 1 ? [`  ${event.key}: attempt ${event.attempt}`] : [];
    case "approval.requested":
      return event.reused ? [] : [`? ${event.key}  approval ${event.id}: ${preview(event.message)}`];
    case "approval.decided":
      return [`  ${event.key}: ${event.decision} by ${event.by}`];
    case "agent.controlled":
      return [
        `  ${event.key}: ${event.action} by ${event.by}, before turn ${event.turn}: ${preview(event.message)}`,
      ];
    case "names.edited":
      return [`  ${event.key}: changed in the debugger: ${preview(event.names)}`];
    case "run.waiting":
      return [["■ waiting for a person", ...formatUsage(state.usage, state.mockModel)].join(" · ")];
    case "run.finished": {
      const time = formatDuration(event.at - (state.started?.at ?? event.at));
      const summary = [`■ ${event.status}`, time, ...formatUsage(state.usage, state.mockModel)].join(" · ");
      return event.status === "failed" && event.error
        ? [summary, `    ${formatError(event.error)}`]
        : [summary];
    }
    default:
      return [];
  }
}

/** The lines that a masked event adds to a text trace. `state` must have applied the event. */
export function traceLines(runId: string, event: RunEvent, state: RunState, withValues = true): string[] {
  const depth = "key" in event ? (state.visits.get(event.key)?.depth ?? 0) : 0;
  return eventLines(runId, event, state, withValues).map((line) => "  ".repeat(depth) + line);
}
