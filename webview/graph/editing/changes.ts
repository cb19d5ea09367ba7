import type { CanvasChange, WorkflowEdit } from "../../../protocol/canvas.ts";
import { listen, sendFromCanvas } from "../../host.ts";

/** The host answers in the order that it was asked. */
const waiting: ((added: string[] | undefined) => void)[] = [];
listen("changed", ({ added, isRefused }) => waiting.shift()?.(isRefused ? undefined : added));

/** Gives the steps that are new, or nothing if the change was refused. The host then tells the user why. */
export function change(wanted: CanvasChange): Promise<string[] | undefined> {
  sendFromCanvas({ type: "change", change: wanted });
  return new Promise((resolve) => waiting.push(resolve));
}

export function edit(...edits: WorkflowEdit[]): void {
  if (edits.length > 0) void change({ edits });
}
