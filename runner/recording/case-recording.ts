/** Records or replays one test case. */
import { structuredPatch } from "diff";
import type { Document } from "../../language/project/document.ts";
import type { RecordingMode } from "../../protocol/results.ts";
import type { Resources } from "../secrets/resources.ts";
import { type Recorded, readableJson, readRecording, recordingPath, writeRecording } from "./file.ts";
import { Recorder } from "./recorder.ts";
import type { Recording } from "./recording.ts";
import { type Miss, Replayer } from "./replayer.ts";

/** Beyond this, finding the shortest difference takes long and helps nobody. */
const MOST_CHANGED_LINES = 2000;
const ADVICE = "Record it again: agentgraph test --record.";

export interface RecordingFault {
  message: string;
  expected: string;
  actual: string;
  diff: string;
}

export interface CaseRecording {
  recording: Recording;
  allowSideEffects: boolean;
  /** Called when the case has run to its end. With a fault, the case's own verdict means nothing. */
  finish(hasPassed: boolean): Promise<RecordingFault | undefined>;
}

function faultBetween(message: string, expected = "", actual = ""): RecordingFault {
  const patch = structuredPatch("", "", expected, actual, "", "", {
    context: 2,
    maxEditLength: MOST_CHANGED_LINES,
  });
  const diff = patch?.hunks.map(({ lines }) => lines.join("\n")).join("\n…\n") ?? "Most of it differs.";
  return { message, expected, actual, diff };
}

function faultOf({ step, request, recorded }: Miss, path: string, exists: boolean): RecordingFault {
  const message = !exists
    ? `There is no recording at ${path}, and "${step}" calls out. Make one: agentgraph test --record.`
    : recorded === undefined
      ? `${path} is stale: it has no answer to this call of "${step}". ${ADVICE}`
      : `${path} is stale: the request of "${step}" has changed. ${ADVICE}`;
  return faultBetween(message, recorded === undefined ? "" : readableJson(recorded), readableJson(request));
}

function record(root: string, path: string, allowSideEffects: boolean): CaseRecording {
  const recorder = new Recorder();
  return {
    recording: recorder,
    allowSideEffects,
    async finish(hasPassed) {
      try {
        const wouldLose =
          (recorder.lackedSetting || (!hasPassed && recorder.gotNoAnswer)) &&
          (await readRecording(root, path).catch(() => {}));
        if (!wouldLose) await writeRecording(root, path, recorder.content(allowSideEffects));
        return undefined;
      } catch (error) {
        return faultBetween(`${path} cannot be saved. ${(error as Error).message}`);
      }
    },
  };
}

async function replay({ projectRoot, masker }: Resources, path: string): Promise<CaseRecording> {
  let recorded: Recorded | undefined;
  let unreadable: RecordingFault | undefined;
  try {
    recorded = await readRecording(projectRoot, path);
  } catch (error) {
    const message = `${path} cannot be replayed. ${(error as Error).message} ${ADVICE}`;
    unreadable = faultBetween(message);
  }
  const replayer = new Replayer(recorded ?? { exchanges: [] }, masker);
  return {
    recording: replayer,
    // Nothing is sent, so this only makes the case go the way that it went.
    allowSideEffects: recorded?.side_effects === true,
    finish: async () => unreadable ?? (replayer.miss && faultOf(replayer.miss, path, recorded !== undefined)),
  };
}

export async function openRecording(
  mode: RecordingMode,
  { document, id, resources }: { document: Document; id: string; resources: Resources },
  allowSideEffects = false,
): Promise<CaseRecording> {
  const path = recordingPath(resources.projectRoot, document.file.path, document.name, id);
  return mode === "record" ? record(resources.projectRoot, path, allowSideEffects) : replay(resources, path);
}
