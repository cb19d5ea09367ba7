import { sendFromCanvas } from "../../host.ts";

/** Undo, redo and save act on the workflow's text, wherever in the view the focus is. */
export function onHistoryKey(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const key = (event.shiftKey ? "shift+" : "") + event.key.toLowerCase();
  const type = ({ z: "undo", "shift+z": "redo", y: "redo", s: "save" } as const)[key];
  // Text that is still being typed has an undo of its own.
  const isTyping = event.target instanceof HTMLElement && event.target.dataset.dirty === "true";
  if (!type || (isTyping && type !== "save")) return;
  event.preventDefault();
  // The editor would act on the key too.
  event.stopPropagation();
  sendFromCanvas({ type });
}
