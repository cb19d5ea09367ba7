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
  /** The name and tooltip. The toolkit calls an `icon` button without one "Icon Button", whatever its text. */
  label?: string;
  disabled?: boolean;
  onClick: () => void;
  children: ReactNode;
}

export function Button({
  appearance = "primary",
  label,
  disabled = false,
  onClick,
  children,
}: ButtonProps): ReactNode {
  return createElement(
    "vscode-button",
    {
      appearance,
      title: label ?? "",
      "aria-label": label,
      disabled,
      onClick: disabled ? undefined : onClick,
    },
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
