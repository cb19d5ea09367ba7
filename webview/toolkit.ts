/** The only file that knows the toolkit: it is archived, and a successor then replaces this file alone. */
import {
  provideVSCodeDesignSystem,
  type TextField as TextFieldElement,
  vsCodeButton,
  vsCodeTextField,
} from "@vscode/webview-ui-toolkit";
import { createElement, type ReactNode } from "react";

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeTextField());

interface ButtonProps {
  appearance?: "primary" | "secondary" | "icon";
  /** The name and tooltip of a button that shows only an icon. */
  label?: string;
  onClick: () => void;
  children: ReactNode;
}

export function Button({ appearance = "primary", label, onClick, children }: ButtonProps): ReactNode {
  return createElement(
    "vscode-button",
    { appearance, title: label ?? "", "aria-label": label, onClick },
    children,
  );
}

interface TextFieldProps {
  label: string;
  onChange: (text: string) => void;
}

export function TextField({ label, onChange }: TextFieldProps): ReactNode {
  const onInput = (event: { currentTarget: TextFieldElement }): void => onChange(event.currentTarget.value);
  return createElement("vscode-text-field", { placeholder: label, "aria-label": label, onInput });
}
