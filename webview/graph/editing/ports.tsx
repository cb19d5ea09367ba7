import { Handle, Position, useNodeId, useUpdateNodeInternals } from "@xyflow/react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Port } from "../../../protocol/canvas.ts";
import type { GraphNode } from "../../../protocol/outline.ts";
import { Icon } from "../../components/icons.tsx";

const START = "start";

/** A handle's id is its port. That of START has none. */
export function portOf(handle: string | null | undefined): Port | undefined {
  return handle && handle !== START ? (JSON.parse(handle) as Port) : undefined;
}

export function StartPort(): ReactNode {
  return (
    <div className="ports" aria-hidden>
      <Handle
        id={START}
        type="source"
        position={Position.Bottom}
        isConnectableEnd={false}
        className="port"
        title="Drag to the step where a run begins"
      >
        <Icon name="arrow-down" />
      </Handle>
    </div>
  );
}

/** For the mouse alone: the keyboard has the inspector's routes. */
export function StepPorts({ step: { id: step, ports = [] } }: { step: GraphNode }): ReactNode {
  const [node, measure] = [useNodeId(), useUpdateNodeInternals()];
  const key = JSON.stringify(ports);
  const measured = useRef(key);
  useEffect(() => {
    if (node && measured.current !== key) measure(node);
    measured.current = key;
  }, [node, key, measure]);
  return (
    <div className="ports" aria-hidden>
      {ports.map(({ signal, isFailure }) => {
        const id = JSON.stringify({ step, signal });
        return (
          <Handle
            key={id}
            id={id}
            type="source"
            position={Position.Bottom}
            isConnectableEnd={false}
            className="port"
            data-port={id}
            data-type={signal === undefined ? "tool" : isFailure ? "failure" : "route"}
            title="Drag to a step, or click to add one"
          >
            <Icon name="add" />
            {signal === "default" ? "next" : (signal ?? "tool")}
          </Handle>
        );
      })}
    </div>
  );
}
