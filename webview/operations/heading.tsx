import type { ReactNode } from "react";
import type { Operation, ServiceStatus, ToOperationsView } from "../../protocol/operations-view.ts";
import type { ShownStatus } from "../../protocol/statuses.ts";
import { IconButton, StatusIcon } from "../components/icons.tsx";
import { Button } from "../toolkit.ts";
import { operate } from "./parts.tsx";

const LOOKS: Record<ServiceStatus, [ShownStatus, string]> = {
  stopped: ["cancelled", "Stopped"],
  starting: ["running", "Starting"],
  connecting: ["running", "Connecting"],
  ready: ["completed", "Ready"],
  stopping: ["running", "Stopping"],
  unreachable: ["interrupted", "Unreachable"],
  refused: ["failed", "Token refused"],
};

export function Heading({ shown }: { shown: ToOperationsView }): ReactNode {
  const { services, choice, status, isLocal, address } = shown;
  const [look, label] = LOOKS[status];
  const tool = (icon: string, name: string, operation: Operation): ReactNode => (
    <IconButton icon={icon} label={name} onClick={() => operate(operation)} />
  );
  return (
    <header className="bar">
      <h1>Operations</h1>
      <select
        aria-label="Service"
        value={choice.service}
        onChange={({ target }) => operate({ action: "choose", choice: { service: target.value } })}
      >
        {services.map((service) => (
          <option key={service.id} value={service.id}>
            {service.label}
          </option>
        ))}
      </select>
      <span className="run-badge" role="status">
        <StatusIcon status={look} />
        <span className="run-status">{label}</span>
      </span>
      <span className="bar-detail">{isLocal && address}</span>
      {address && tool("link", "Copy Address", { action: "copyAddress" })}
      {isLocal && address && tool("key", "Copy Token", { action: "copyToken" })}
      {!isLocal && tool("key", "Enter Token", { action: "setToken" })}
      {!isLocal && tool("trash", "Forget Service", { action: "forget" })}
      {tool("plug", "Connect to a Service", { action: "connect" })}
      {isLocal && (
        <Button
          appearance={status === "stopped" ? "primary" : "secondary"}
          onClick={() => operate({ action: status === "stopped" ? "start" : "stop" })}
        >
          {status === "stopped" ? "Start Service" : "Stop Service"}
        </Button>
      )}
    </header>
  );
}
