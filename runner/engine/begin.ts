import type { Identity } from "../../language/documents/access.ts";
import { compileWorkflow } from "../../language/graph/workflow.ts";
import type { Json } from "../../language/json.ts";
import { UserError } from "../../language/problems.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { didYouMean } from "../../language/suggest.ts";
import { completeInput } from "./input.ts";
import type { Journal } from "./journal.ts";
import type { ForkOrigin, Turn } from "../../protocol/events.ts";
import type { Attachment } from "../attachments/attachment.ts";

export interface RunOptions {
  input?: Json;
  allowSideEffects?: boolean;
  /** Runs only this step and what leads to it. */
  until?: string;
  session?: string;
  attachments?: Attachment[];
  /** For a run of the service, in place of the host's user. */
  caller?: Identity;
  scheduledAt?: string;
}

/** Writes a run's first entry, which holds all that it was started with. */
export function recordStart(
  journal: Journal,
  snapshot: Snapshot,
  options: RunOptions & { session: string; user: string; memory: Record<string, Turn[]>; fork?: ForkOrigin },
): void {
  const workflow = compileWorkflow(snapshot.spec);
  const { until, session, user, memory, allowSideEffects = false } = options;
  if (until !== undefined && !workflow.byId.has(until)) {
    throw new UserError(
      didYouMean(`"${snapshot.name}" has no step named "${until}".`, until, workflow.byId.keys()).message,
    );
  }
  const input = completeInput(workflow, options.input);
  journal.record({
    type: "run.started",
    workflow: snapshot.name,
    version: snapshot.version,
    file: snapshot.file,
    input,
    user,
    teams: options.caller?.teams,
    scheduled_at: options.scheduledAt,
    session,
    memory,
    allow_side_effects: allowSideEffects,
    until,
    fork: options.fork,
    attachments: options.attachments?.length
      ? options.attachments.map(({ name, bytes }) => ({ name, size: bytes.length }))
      : undefined,
  });
}
