import { Fragment, type ReactNode, useId } from "react";
import type { FormField } from "../../protocol/webview.ts";

interface FormProps {
  fields: FormField[];
  /** The text of the fields that differ from how they came, by index. */
  edits: Record<number, string>;
  onChange: (edits: Record<number, string>) => void;
}

export function Form({ fields, edits, onChange }: FormProps): ReactNode {
  const formId = useId();
  if (fields.length === 0) return null;
  return (
    <div className="form">
      {fields.map(({ label, description, required, hint, choices, text }, index) => {
        const control = {
          id: `${formId}-${index}`,
          value: edits[index] ?? text,
          "aria-required": required,
          "data-edited": text !== "" && index in edits,
          onChange({ target: { value } }: { target: { value: string } }): void {
            const { [index]: _before, ...others } = edits;
            onChange(value === text ? others : { ...others, [index]: value });
          },
        };
        return (
          <Fragment key={control.id}>
            <label htmlFor={control.id}>
              {label}
              {!required && <span className="muted">optional</span>}
            </label>
            {choices ? (
              <select {...control}>
                {!choices.includes(text) && <option value={text}>{text || "Choose…"}</option>}
                {choices.map((choice) => (
                  <option key={choice} value={choice}>
                    {choice}
                  </option>
                ))}
              </select>
            ) : (
              <textarea {...control} rows={1} spellCheck={false} placeholder={`Enter ${hint}`} />
            )}
            {description !== "" && <p className="terms">{description}</p>}
          </Fragment>
        );
      })}
    </div>
  );
}
