import { useEffect, useEffectEvent, useState } from "react";
import type { PaletteItem, WorkflowEdit } from "../../../protocol/canvas.ts";
import { type GraphNode, type GraphPicture, SUPERVISOR_ID } from "../../../protocol/outline.ts";
import type { CursorMessage } from "../../../protocol/webview.ts";
import { listen, savedGraph, saveGraph, sendFromCanvas } from "../../host.ts";
import type { Diagram } from "../diagram.ts";
import { change, edit } from "./changes.ts";
import { deletion, isStep, nextPort, nodesIn } from "./gestures.ts";
import type { Placement } from "./palette.tsx";
import { type Selection, useSelection } from "./use-selection.ts";

/** What the canvas, its buttons, its keys and the inspector can all do. */
export interface Editing {
  selection: Selection;
  selected: GraphNode[];
  /** Present while the palette is open. */
  placement?: Placement;
  isInspecting: boolean;
  /** The form is to take the focus as soon as it has come from the language server. */
  isFormAwaited: boolean;
  /** Without a placement, after the selected step. */
  openPalette: (placement?: Placement) => void;
  closePalette: () => void;
  add: (item: PaletteItem) => void;
  remove: () => void;
  copy: () => void;
  inspect: (isOpen: boolean) => void;
  goToForm: () => void;
  /** The form has the selection's fields. */
  onFormShown: () => void;
}

export function focusCanvas(): void {
  const find = (selector: string): HTMLElement | null => document.querySelector(selector);
  (find(".react-flow__node.selected") ?? find(".react-flow"))?.focus({ preventScroll: true });
}

export function useEditing(
  picture: GraphPicture | undefined,
  diagram: Diagram | undefined,
  cursor: CursorMessage | undefined,
): Editing {
  const selection = useSelection(diagram, cursor);
  const [placement, setPlacement] = useState<Placement>();
  const [isInspecting, setInspecting] = useState(savedGraph()?.isInspecting === true);
  const [isFormAwaited, setFormAwaited] = useState(false);
  const selected = diagram ? nodesIn(diagram, selection.ids) : [];

  function inspect(isOpen: boolean): void {
    setInspecting(isOpen);
    const saved = savedGraph();
    if (saved) saveGraph({ ...saved, isInspecting: isOpen });
  }
  function closePalette(): void {
    setPlacement(undefined);
    if (document.activeElement?.closest(".palette")) focusCanvas();
  }
  async function insert(one: WorkflowEdit): Promise<void> {
    const added = await change({ edits: [one] });
    if (added) selection.expect(added);
  }

  // The event, unlike the clipboard's own API, needs no permission in a browser.
  const paste = useEffectEvent(({ target, clipboardData }: ClipboardEvent) => {
    if (!(target instanceof Element) || document.activeElement?.closest(".inspector, .palette")) return;
    void insert({ type: "paste", text: clipboardData?.getData("text/plain") ?? "" });
  });
  useEffect(() => {
    document.addEventListener("paste", paste);
    return () => document.removeEventListener("paste", paste);
  }, []);

  const goTo = useEffectEvent((step: string) => {
    // The editor's list of steps has had the focus.
    window.focus();
    focusCanvas();
    selection.expect([step]);
  });
  useEffect(() => listen("found", ({ step }) => goTo(step)), []);

  return {
    selection,
    selected,
    placement,
    isInspecting,
    inspect,
    isFormAwaited,
    goToForm() {
      inspect(true);
      setFormAwaited(true);
    },
    onFormShown() {
      document.querySelector<HTMLElement>(".inspector :is(input, textarea)")?.focus();
      setFormAwaited(false);
    },
    closePalette,
    openPalette(wanted) {
      const [only] = selected.length === 1 ? selected : [];
      setPlacement(wanted ?? { from: only && picture && nextPort(picture, only) });
    },
    add({ kind, edit: own }) {
      closePalette();
      inspect(true);
      if (!own) return void insert({ type: "add", kind, ...placement });
      if (!picture?.nodes.some(({ id }) => id === SUPERVISOR_ID)) edit(own);
      selection.expect([SUPERVISOR_ID]);
    },
    remove() {
      if (picture && diagram) edit(...deletion(picture, diagram, selection.ids));
      selection.select([]);
      document.querySelector<HTMLElement>(".react-flow")?.focus();
    },
    copy() {
      const steps = selected.filter(isStep).map(({ id }) => id);
      if (steps.length > 0) sendFromCanvas({ type: "copy", steps });
    },
  };
}
