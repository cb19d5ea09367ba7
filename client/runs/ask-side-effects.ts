import * as vscode from "vscode";
import type { Workflow } from "../workflows/choose-workflow.ts";

/** Undefined when the user backs out. The safe answer comes first, so that Enter gives it. */
export async function askSideEffects({ name, writes }: Workflow): Promise<boolean | undefined> {
  if (writes.length === 0) return false;
  const steps = writes.map((step) => `"${step}"`).join(", ");
  const choices = [
    {
      label: "$(shield) Run without side effects",
      detail: `A change by ${steps} fails the run.`,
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
