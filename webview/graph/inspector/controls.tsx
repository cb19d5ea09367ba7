import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { Json } from "../../../protocol/events.ts";

export function asText(value: Json | undefined): string {
  return typeof value === "string"
    ? value
    : value === undefined || value === null
      ? ""
      : JSON.stringify(value);
}

interface TextBoxProps {
  id?: string;
  label?: string;
  value: string;
  isLong?: boolean;
  autoFocus?: boolean;
  placeholder?: string;
  onCommit: (text: string) => void;
}

/** Commits when it is left, or on Enter (Ctrl+Enter in a long one), so that a whole entry is one step of undo. */
export function TextBox({ label, value, isLong, onCommit, ...rest }: TextBoxProps): ReactNode {
  // `over` is the value that a committed draft replaces. One that is refused stays, so no typing is lost.
  const [draft, setDraft] = useState<{ text: string; over?: string }>();
  if (draft?.over !== undefined && draft.over !== value) setDraft(undefined);

  function commit(): void {
    if (!draft || draft.over !== undefined) return;
    setDraft(draft.text === value ? undefined : { ...draft, over: value });
    if (draft.text !== value) onCommit(draft.text);
  }
  function onKeyDown(event: KeyboardEvent): void {
    const hasControl = event.ctrlKey || event.metaKey;
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" ? hasControl || !isLong : event.key === "s" && hasControl) commit();
    else if (event.key === "Escape" && draft) {
      setDraft(undefined);
      event.stopPropagation();
    }
  }
  const Box = isLong ? "textarea" : "input";
  return (
    <Box
      {...rest}
      aria-label={label}
      spellCheck={false}
      data-dirty={draft !== undefined}
      value={draft?.text ?? value}
      onChange={({ target }) => setDraft({ text: target.value })}
      onKeyDown={onKeyDown}
      onBlur={commit}
    />
  );
}

interface ChoiceProps {
  id: string;
  value: Json | undefined;
  options: Json[];
  /** Any other text may be typed. */
  isOpen: boolean;
  isRequired: boolean;
  autoFocus: boolean;
  onCommit: (value: Json | undefined) => void;
}

export function Choice({
  id,
  value,
  options,
  isOpen,
  isRequired,
  autoFocus,
  onCommit,
}: ChoiceProps): ReactNode {
  const [isTyping, setTyping] = useState(false);
  const all = value === undefined || options.includes(value) ? options : [value, ...options];
  if (isTyping) {
    return (
      <div onBlur={() => setTyping(false)}>
        <TextBox id={id} autoFocus value={asText(value)} onCommit={onCommit} />
      </div>
    );
  }
  return (
    <select
      id={id}
      autoFocus={autoFocus}
      value={value === undefined ? -1 : all.indexOf(value)}
      onChange={({ target }) =>
        target.value === "other" ? setTyping(true) : onCommit(all[Number(target.value)])
      }
    >
      {(value === undefined || !isRequired) && <option value={-1}>Not set</option>}
      {all.map((option, index) => (
        <option key={index} value={index}>
          {asText(option)}
        </option>
      ))}
      {isOpen && <option value="other">Other…</option>}
    </select>
  );
}

interface MenuProps {
  label: string;
  /** For a reader who does not see what it stands beside. */
  name?: string;
  options: { label: string; help?: string }[];
  onChoose: (index: number) => void;
}

/** A list that acts, and keeps no value. */
export function Menu({ label, name = label, options, onChoose }: MenuProps): ReactNode {
  if (options.length === 0) return null;
  function onKeyDown(event: KeyboardEvent<HTMLSelectElement>): void {
    // On a closed list an arrow key would choose at once.
    if (!event.key.startsWith("Arrow") || event.currentTarget.matches(":open")) return;
    event.preventDefault();
    event.currentTarget.showPicker();
  }
  return (
    <select
      className="menu"
      aria-label={name}
      value=""
      onKeyDown={onKeyDown}
      onChange={({ target }) => onChoose(Number(target.value))}
    >
      <option value="" hidden>
        {label}
      </option>
      {options.map((option, index) => (
        <option key={index} value={index} title={option.help}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

/** Help texts mark names with backticks. */
export function Help({ text }: { text: string | undefined }): ReactNode {
  if (!text) return null;
  return (
    <p className="help">
      {text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </p>
  );
}
