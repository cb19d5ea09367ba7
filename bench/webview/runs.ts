import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { chatTurnOf } from "../../client/playground/chat-turn.ts";
import { workflowIn } from "../../language/project/snapshot.ts";
import type { RunEvent } from "../../protocol/events.ts";
import { RunState } from "../../protocol/run-state.ts";
import type { RunMessage, ToView, ViewName } from "../../protocol/webview.ts";
import { localHost, openFile, snapshotOf } from "../../runner/host.ts";
import { Runs } from "../../runner/runs.ts";
import { median } from "../support/comparison.ts";
import { longestTask, openView, prepare } from "./page.ts";

const ROUNDS = 3;
/** As often as the extension sends a view what is new. */
const BATCH_MS = 30;
const [BATCHES, TOKENS_IN_A_BATCH] = [100, 60];
const ITEMS = 2500;

const WORKFLOW = `kind: Workflow
metadata: { name: batch }
spec:
  steps:
    - id: each
      kind: Map
      map:
        over: "{{ input }}"
        max_items: ${ITEMS}
        steps: [{ id: reply, kind: Agent, agent: { prompt: "Answer {{ item }}" } }]
`;

/** The stored trace of a real run, on the mock model. */
export async function longTrace(folder: string): Promise<RunEvent[]> {
  const [path, host] = [join(folder, "batch.agent.yaml"), localHost()];
  await writeFile(path, WORKFLOW);
  const { project, file } = await openFile(path, folder, host);
  const runs = await Runs.open(project.root, host);
  const input = Array.from({ length: ITEMS }, (_, index) => index);
  const { run_id } = await runs.start(await snapshotOf(workflowIn(file, project, undefined), project), {
    input,
  });
  const events = await runs.trace(run_id);
  await runs.close();
  assert.ok(events.length >= 10_000);
  return events;
}

function runMessage(events: RunEvent[], continued: boolean): RunMessage {
  return { type: "run", id: "run", interrupted: false, continued, events };
}

/** A reply in Markdown, to follow the first request of a trace. */
function streamAfter(trace: RunEvent[]): RunEvent[][] {
  const opening = trace.slice(0, trace.findIndex(({ type }) => type === "call.started") + 1);
  const { key, step, at } = opening.at(-1) as RunEvent & { key: string; step: string };
  const words = ["Some ", "**bold** ", "and ", "`code` ", "in ", "item ", "after ", "item.", "\n- "];
  const delta = (text = ""): RunEvent => ({ type: "text.delta", key, step, at, text });
  const batch = Array.from({ length: TOKENS_IN_A_BATCH }, (_, index) => delta(words[index % words.length]));
  return [opening, ...Array.from({ length: BATCHES }, () => batch), [delta("The end.")]];
}

function chatMessages(batches: RunEvent[][]): ToView[] {
  const state = new RunState();
  const run = {
    ref: { root: "", runId: "run" },
    status: state.status,
    state,
    events: [],
    refusals: new Map(),
    pausedBefore: [],
  };
  const workflow = { id: "batch", name: "batch", remembers: false, readsAttachments: false, writes: [] };
  const composer = { workflow, fields: [], isMessage: true, attachments: [], allowSideEffects: false };
  return [
    { type: "composer", ...composer, isBusy: true, offers: 0 },
    ...batches.map((events): ToView => {
      for (const event of events) state.apply(event);
      return { type: "turns", order: ["run"], changed: [{ ...chatTurnOf(run, ""), input: "Talk" }] };
    }),
  ];
}

async function longestTaskOf(
  browser: Browser,
  view: ViewName,
  messages: ToView[],
  lastWords: string,
): Promise<number> {
  const tasks: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await openView(browser, view);
    const send = await prepare(page, messages, BATCH_MS);
    const shown = (): Promise<unknown> =>
      page.waitForFunction((words) => document.body.textContent.includes(words), lastWords);
    tasks.push(await longestTask(browser, page, () => send().then(shown)));
    await page.close();
  }
  return median(tasks);
}

export async function measureRuns(browser: Browser, trace: RunEvent[]): Promise<Record<string, number>> {
  const stream = streamAfter(trace);
  const streamed = stream.map((events, index) => runMessage(events, index > 0));
  return {
    "2,000 tokens a second, in the playground": await longestTaskOf(
      browser,
      "playground",
      chatMessages(stream),
      "The end.",
    ),
    "2,000 tokens a second, in the trace": await longestTaskOf(browser, "trace", streamed, "The end."),
    "opening a trace of 10,000 events": await longestTaskOf(
      browser,
      "trace",
      [runMessage(trace, false)],
      "2,500 items",
    ),
  };
}
