import { type ReactNode, useId } from "react";
import type { Operation, Reading } from "../../protocol/operations-view.ts";
import { Icon } from "../components/icons.tsx";
import { send } from "../host.ts";

export function operate(operation: Operation): void {
  send({ type: "operate", operation });
}

export function valueOf<Value>(reading: Reading<Value> | undefined): Value | undefined {
  return reading && "value" in reading ? reading.value : undefined;
}

interface SectionProps<Value> {
  title: string;
  /** Without one, there is no section. */
  reading: Reading<Value> | undefined;
  /** Beside the title. */
  tools?: ReactNode;
  children: (value: Value) => ReactNode;
}

export function Section<Value>({ title, reading, tools, children }: SectionProps<Value>): ReactNode {
  const id = useId();
  if (!reading) return null;
  return (
    <section className="part" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {tools}
      </header>
      {"value" in reading ? (
        children(reading.value)
      ) : (
        <p className="nothing">
          <Icon name="warning" /> {reading.problem}
        </p>
      )}
    </section>
  );
}
