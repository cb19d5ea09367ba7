import { type ReactNode, useEffect, useState } from "react";
import type { Inspection } from "../../../protocol/canvas.ts";
import type { GraphNode } from "../../../protocol/outline.ts";
import type { GraphMessage } from "../../../protocol/webview.ts";
import { Icon, IconButton } from "../../components/icons.tsx";
import { listen, send, sendFromCanvas } from "../../host.ts";
import { change, edit } from "../editing/changes.ts";
import { isStep } from "../editing/gestures.ts";
import { type Editing, focusCanvas } from "../editing/use-editing.ts";
import { Help, TextBox } from "./controls.tsx";
import { Fields, Inspected } from "./fields.tsx";
import { Routes } from "./routes.tsx";

interface Props {
  graph: GraphMessage;
  editing: Editing;
}

function useFormFocus({ isFormAwaited, onFormShown }: Editing, isShown: boolean): void {
  useEffect(() => {
    if (isFormAwaited && isShown) onFormShown();
  });
}

function Several({ editing }: { editing: Editing }): ReactNode {
  const steps = editing.selected.filter(isStep);
  useFormFocus(editing, true);
  const [first] = steps;
  const group = steps.every((step) => step.group === first?.group) ? first?.group : undefined;
  const setGroup = (name: string): void =>
    edit(
      ...steps.map(({ id }) => ({
        type: "set" as const,
        step: id,
        path: ["group"],
        value: name || undefined,
      })),
    );
  return (
    <>
      <header>
        <Icon name="layers" />
        <h2>{editing.selected.length} selected</h2>
        <IconButton icon="copy" label="Copy" onClick={editing.copy} />
        <IconButton icon="trash" label="Delete" onClick={editing.remove} />
      </header>
      <div className="field">
        <label className="field-head" htmlFor="group">
          Group
        </label>
        <TextBox key={steps.map(({ id }) => id).join()} id="group" value={group ?? ""} onCommit={setGroup} />
        <Help text="Draws a named box around these steps. It changes nothing in a run." />
      </div>
    </>
  );
}

/** A tool that is not a step is a setting of its agent. */
function subjectOf(node: GraphNode | undefined): string | undefined {
  return node?.role === "entry" ? node.tool?.agent : node?.id;
}

function One({ graph, editing }: Props): ReactNode {
  const [node] = editing.selected;
  const wanted = subjectOf(node);
  const [shown, show] = useState<{ subject?: string; inspection: Inspection }>();
  // A renamed step keeps its form, and so the focus and what is being typed.
  const [renamed, setRenamed] = useState<{ id: string; form?: string }>();
  useEffect(
    () => listen("inspection", ({ subject, inspection }) => inspection && show({ subject, inspection })),
    [],
  );
  useEffect(() => sendFromCanvas({ type: "inspect", subject: wanted }), [wanted, graph]);
  useFormFocus(editing, shown !== undefined && shown.subject === wanted);
  if (!shown) return null;

  const { subject, inspection } = shown;
  const { step, title, icon, help, fields } = inspection;
  const form = renamed && renamed.id === subject ? renamed.form : subject;
  async function rename(from: string, to: string): Promise<void> {
    if (!(await change({ rename: from, to }))) return;
    setRenamed({ id: to, form });
    // What is changed before the new form comes must already go to the new id.
    show((now) =>
      now?.subject === from ? { subject: to, inspection: { ...now.inspection, step: to } } : now,
    );
    editing.selection.expect([to], from);
  }
  return (
    <div key={form} data-subject={subject}>
      <header>
        <Icon name={icon} />
        <h2>{title}</h2>
        {subject !== undefined && (
          <>
            <IconButton
              icon="go-to-file"
              label="Edit in the Text"
              onClick={() => send({ type: "revealStep", step: subject, focus: true })}
            />
            <IconButton icon="trash" label="Delete" onClick={editing.remove} />
          </>
        )}
      </header>
      <Help text={help} />
      {graph.problems.map(
        (problem, index) =>
          problem.step === subject && (
            <p key={index} className="inspector-problem" data-severity={problem.severity}>
              <Icon name={problem.severity} />
              {problem.message}
            </p>
          ),
      )}
      {step !== undefined && (
        <div className="field">
          <label className="field-head" htmlFor="step-id">
            Id
          </label>
          <TextBox id="step-id" value={step} onCommit={(to) => void rename(step, to.trim())} />
        </div>
      )}
      <Inspected value={inspection}>
        <Fields fields={fields} />
      </Inspected>
      {step !== undefined && <Routes step={step} inspection={inspection} editing={editing} />}
    </div>
  );
}

export function Inspector({ graph, editing }: Props): ReactNode {
  return (
    <aside
      className="inspector"
      aria-label="Settings"
      onKeyDown={({ key }) => key === "Escape" && focusCanvas()}
    >
      {editing.selected.length > 1 ? <Several editing={editing} /> : <One graph={graph} editing={editing} />}
    </aside>
  );
}
