import * as vscode from "vscode";
import type { Json } from "../../protocol/events.ts";
import type { RunResult } from "../../protocol/results.ts";
import type { StartParams } from "../../protocol/runner.ts";
import type { LanguageService } from "../language-service.ts";
import { showProblem } from "../messages.ts";
import { toLocation } from "../ranges.ts";
import type { Workflow } from "../workflows/choose-workflow.ts";
import { askAttachments } from "./ask-attachments.ts";
import { askInput } from "./ask-input.ts";
import type { Conversations } from "./conversations.ts";
import { sourceOf } from "./source.ts";
import type { TraceView } from "./trace-view.ts";

interface Parts {
  language: LanguageService;
  control: { start(params: StartParams): Promise<RunResult | undefined> };
  trace: TraceView;
  conversations: Conversations;
  memory: vscode.Memento;
}

/** Undefined when the user backs out. The safe answer comes first, so that Enter gives it. */
export async function askSideEffects({ name, writes }: Workflow): Promise<boolean | undefined> {
  if (writes.length === 0) return false;
  const steps = writes.join(", ");
  const choices = [
    {
      label: "$(shield) Run without side effects",
      detail: `The run fails if it reaches ${steps}.`,
      allow: false,
    },
    { label: "$(warning) Run with side effects", detail: `Real changes are made by ${steps}.`, allow: true },
  ];
  const options = {
    title: `Run ${name}`,
    placeHolder: "This workflow can change an outside system",
    ignoreFocusOut: true,
  };
  return (await vscode.window.showQuickPick(choices, options))?.allow;
}

export async function runWorkflow(
  { language, control, trace, conversations, memory }: Parts,
  workflow: Workflow,
  givenInput: Json | undefined,
): Promise<RunResult | undefined> {
  const { ref, name } = workflow;
  // The runner would refuse it too, but only after the user had typed an input.
  const error = (await language.graph(ref)).problems.find(({ severity }) => severity === "error");
  if (error) return void showProblem(error.message, toLocation(ref.uri, error.range));

  const inputKey = `input:${ref.uri}#${name}`;
  const title = `Run ${name}${workflow.remembers && conversations.hasBegun(ref) ? ", continuing the conversation" : ""}`;
  const input =
    givenInput === undefined ? await askInput(workflow, title, memory.get<Json>(inputKey)) : givenInput;
  if (input === undefined) return undefined;
  await memory.update(inputKey, input);
  const attachments = await askAttachments(workflow);
  if (attachments === undefined) return undefined;
  const allowSideEffects = await askSideEffects(workflow);
  if (allowSideEffects === undefined) return undefined;

  await trace.reveal({ focus: false });
  return control.start({
    ...sourceOf(vscode.Uri.parse(ref.uri)),
    workflow: name,
    input,
    attachments,
    allowSideEffects,
    session: conversations.sessionOf(ref),
  });
}
