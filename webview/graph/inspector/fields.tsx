import { createContext, type ReactNode, use, useId, useState } from "react";
import type { Control, Field, FieldPath, Inspection } from "../../../protocol/canvas.ts";
import type { Json } from "../../../protocol/events.ts";
import { Icon, IconButton } from "../../components/icons.tsx";
import { sendFromCanvas } from "../../host.ts";
import { edit } from "../editing/changes.ts";
import { asText, Choice, Help, Menu, TextBox } from "./controls.tsx";

export const Inspected = createContext<Pick<Inspection, "step" | "names">>({ names: [] });

function useSet(): (path: FieldPath, value: Json | undefined) => void {
  const { step } = use(Inspected);
  return (path, value) => edit({ type: "set", step, path, value });
}

function labelOf({ path }: Field): string {
  const key = path.at(-1) ?? "";
  return typeof key === "number"
    ? `Item ${key + 1}`
    : key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
}

/** What is not a number stays text, and the checker then says what is wrong with it. */
function toValue(text: string, { type }: Control): Json {
  if (type === "text") return text;
  try {
    return JSON.parse(text) as Json;
  } catch {
    return type === "number" && text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : text;
  }
}

interface RowProps {
  field: Field;
  label: string;
  isRemovable: boolean;
  autoFocus?: boolean;
}

function NameMenu({ field, box, label }: { field: Field; box: string; label: string }): ReactNode {
  const [{ names }, set] = [use(Inspected), useSet()];
  const { control, path } = field;
  if (control.type !== "text" || !control.names) return null;
  const insert = (index: number): void => {
    const { value, selectionStart, selectionEnd } = document.getElementById(box) as HTMLTextAreaElement;
    const name = control.names === "template" ? `{{ ${names[index]} }}` : names[index];
    // A box that has not been in use has its caret at the start.
    const [start, end] = selectionEnd > 0 ? [selectionStart, selectionEnd] : [value.length, value.length];
    set(path, value.slice(0, start) + name + value.slice(end));
  };
  const options = names.map((name) => ({ label: name }));
  return <Menu label="Insert…" name={`Insert a name into ${label}`} options={options} onChoose={insert} />;
}

function Row({ field, label, isRemovable, autoFocus = false }: RowProps): ReactNode {
  const [id, set] = [useId(), useSet()];
  const { path, control, value, help, isSet } = field;
  const remove = isRemovable && isSet && (
    <IconButton icon="close" label={`Remove ${label}`} onClick={() => set(path, undefined)} />
  );
  const { otherForm } = field;
  const reshape = otherForm !== undefined && (
    <IconButton
      icon={"fields" in control ? "symbol-string" : "list-tree"}
      label={`Replace ${label} with ${"fields" in control ? "One Value" : Array.isArray(otherForm) ? "a List" : "Fields"}`}
      onClick={() => set(path, otherForm)}
    />
  );
  if ("fields" in control) {
    return (
      <div className="field" role="group" aria-labelledby={id}>
        <div className="field-head">
          <span id={id}>{label}</span>
          {reshape}
          {remove}
        </div>
        <Help text={help} />
        <div className="nested">
          {control.type === "group" ? (
            <Fields fields={control.fields} of={label} />
          ) : (
            <Entries field={field} label={label} />
          )}
        </div>
      </div>
    );
  }
  const commit = (text: string): void =>
    set(
      path,
      text === "" && !field.isRequired && typeof path.at(-1) === "string"
        ? undefined
        : toValue(text, control),
    );
  return (
    <div className="field">
      <div className="field-head">
        <label htmlFor={id}>{label}</label>
        <NameMenu field={field} box={id} label={label} />
        {control.type === "choice" && control.isFile && typeof value === "string" && value !== "" && (
          <IconButton
            icon="edit"
            label={`Edit ${value}`}
            onClick={() => sendFromCanvas({ type: "editFile", path: value })}
          />
        )}
        {reshape}
        {remove}
      </div>
      {control.type === "choice" ? (
        <Choice
          {...control}
          id={id}
          value={value}
          isRequired={field.isRequired}
          autoFocus={autoFocus}
          onCommit={(chosen) => set(path, chosen)}
        />
      ) : (
        <TextBox
          id={id}
          value={asText(value)}
          isLong={control.type === "text" && control.isLong}
          autoFocus={autoFocus}
          onCommit={commit}
        />
      )}
      <Help text={help} />
    </div>
  );
}

/** The items of a list, or the entries of a mapping whose keys the author chooses. */
function Entries({ field: { control, path }, label }: { field: Field; label: string }): ReactNode {
  const set = useSet();
  if (!("item" in control)) return null;
  const { fields, item, type } = control;
  const keys = fields.map((entry) => entry.path.at(-1));
  return (
    <>
      {fields.map((entry, index) => (
        <Row
          key={keys[index]}
          field={entry}
          label={type === "list" ? labelOf(entry) : String(keys[index])}
          isRemovable
        />
      ))}
      {type === "list" ? (
        <button
          type="button"
          className="add-item"
          aria-label={`Add an item to ${label}`}
          onClick={() => set([...path, fields.length], item)}
        >
          <Icon name="add" /> Add an item
        </button>
      ) : (
        <TextBox
          key={fields.length}
          label={`Add an entry to ${label}`}
          placeholder="Name of a new entry"
          value=""
          onCommit={(key) => keys.includes(key.trim()) || set([...path, key.trim()], item)}
        />
      )}
    </>
  );
}

/** What is set or needed, and a menu of the rest. */
export function Fields({ fields, of }: { fields: Field[]; of?: string }): ReactNode {
  const set = useSet();
  const [opened, setOpened] = useState<string[]>([]);
  const keyOf = ({ path }: Field): string => path.join(".");
  const isShown = (field: Field): boolean =>
    field.isSet || field.isRequired || field.isMain || opened.includes(keyOf(field));
  const others = fields.filter((field) => !isShown(field));
  const open = (index: number): void => {
    const field = others[index] as Field;
    if ("initial" in field.control) set(field.path, field.control.initial);
    else setOpened([...opened, keyOf(field)]);
  };
  return (
    <>
      {fields.filter(isShown).map((field) => (
        <Row
          key={keyOf(field)}
          field={field}
          label={labelOf(field)}
          isRemovable={!field.isRequired}
          autoFocus={keyOf(field) === opened.at(-1)}
        />
      ))}
      <Menu
        label="Add a setting…"
        name={of === undefined ? "Add a setting" : `Add a setting to ${of}`}
        options={others.map((field) => ({ label: labelOf(field), help: field.help }))}
        onChoose={open}
      />
    </>
  );
}
