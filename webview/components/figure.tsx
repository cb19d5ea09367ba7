import type { ReactNode } from "react";

interface FigureProps {
  title: string;
  detail?: string;
  change?: string;
  /** Positive where the change is for the better. */
  gain?: number;
  children: ReactNode;
}

/** A card in a `dl` of the class `figures`. */
export function Figure({ title, detail, change, gain = 0, children }: FigureProps): ReactNode {
  return (
    <div>
      <dt>{title}</dt>
      <dd className="amount">{children}</dd>
      {detail && <dd className="muted">{detail}</dd>}
      {change && (
        <dd className="change" data-gain={Math.sign(gain)}>
          {change}
        </dd>
      )}
    </div>
  );
}
