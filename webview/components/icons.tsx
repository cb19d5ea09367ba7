import type { ReactNode } from "react";
import { type ShownStatus, STATUSES } from "../../protocol/statuses.ts";
import { Button } from "../toolkit.ts";

export function Icon({ name }: { name: string }): ReactNode {
  return <span className={`codicon codicon-${name}`} aria-hidden />;
}

interface ActionProps {
  icon: string;
  label: string;
  onClick: () => void;
}

export function IconButton(props: ActionProps): ReactNode {
  return (
    <Button appearance="icon" label={props.label} onClick={props.onClick}>
      <Icon name={props.icon} />
    </Button>
  );
}

/** As flat as an `IconButton`, with its label in sight. */
export function TextButton({ icon, label, onClick }: ActionProps): ReactNode {
  return (
    <Button appearance="icon" label={label} onClick={onClick}>
      <span className={`codicon codicon-${icon} before-text`} aria-hidden />
      {label}
    </Button>
  );
}

export function StatusIcon({ status }: { status: ShownStatus }): ReactNode {
  const { icon, label } = STATUSES[status];
  return (
    <span className={`status-icon codicon codicon-${icon}`} data-status={status} title={label} aria-hidden />
  );
}

export function MockTag(): ReactNode {
  return (
    <span
      className="mock-tag"
      title="A built-in stand-in answered. Define an AgentModel to use a real model."
    >
      <Icon name="beaker" />
      mock model
    </span>
  );
}
