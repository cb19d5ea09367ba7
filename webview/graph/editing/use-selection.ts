import { useState } from "react";
import type { CursorMessage } from "../../../protocol/webview.ts";
import { type Diagram, shapeId } from "../diagram.ts";

export interface Selection {
  /** Of shapes and links. */
  ids: ReadonlySet<string>;
  /** The step that was last selected for being new, to be brought into view. */
  arrived?: { step: string };
  select: (ids: string[]) => void;
  mark: (changes: { id: string; selected: boolean }[]) => void;
  /** Selects steps as soon as they are drawn. A renamed one, only if it is still selected under its old id. */
  expect: (steps: string[], renamed?: string) => void;
}

interface State extends Pick<Selection, "ids" | "arrived"> {
  expected?: { steps: string[]; isNew: boolean };
}

/** The text's cursor decides what is selected, except while the canvas has the focus. */
export function useSelection(diagram: Diagram | undefined, cursor: CursorMessage | undefined): Selection {
  const [state, setState] = useState<State>({ ids: new Set() });
  const [followed, setFollowed] = useState<CursorMessage>();
  const select = (ids: string[]): void => setState({ ids: new Set(ids) });
  if (cursor !== followed) {
    setFollowed(cursor);
    if (!document.hasFocus()) select(cursor?.step === undefined ? [] : [shapeId(cursor.step)]);
  }
  const [step] = state.expected?.steps ?? [];
  if (state.expected && step !== undefined && diagram?.shapes.some(({ id }) => id === shapeId(step))) {
    const { steps, isNew } = state.expected;
    setState({ ids: new Set(steps.map(shapeId)), arrived: isNew ? { step } : undefined });
  }
  return {
    ids: state.ids,
    arrived: state.arrived,
    select,
    mark(changes) {
      if (changes.length === 0) return;
      setState((before) => {
        const ids = new Set(before.ids);
        for (const { id, selected } of changes) ids[selected ? "add" : "delete"](id);
        return { ids };
      });
    },
    expect: (steps, renamed) =>
      setState((before) =>
        renamed === undefined || before.ids.has(shapeId(renamed))
          ? { ids: before.ids, expected: { steps, isNew: renamed === undefined } }
          : before,
      ),
  };
}
