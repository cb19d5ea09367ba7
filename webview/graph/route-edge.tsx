import type { EdgeProps } from "@xyflow/react";
import type { ReactNode } from "react";
import { type Link, linkLabel } from "./diagram.ts";
import type { RouteElement } from "./elements.ts";
import { drawLine, drawToolLine } from "./layout/lines.ts";
import { labelSize } from "./layout/topology.ts";

const MEANINGS: Record<Link["type"], string> = {
  route: "Route",
  next: "No route is written, so the run goes on in file order",
  failure: "Route on failure",
  tool: "A tool, which the agent may call any number of times",
  back: "Route back, which starts the loop's next round",
};

export function RouteEdge({ data }: EdgeProps<RouteElement>): ReactNode {
  if (!data) return null;
  const { link, line, taken } = data;
  const { path, arrow } =
    link.type === "tool" ? drawToolLine(line) : drawLine(line, link.source === link.target);
  const label = linkLabel(link);
  const { width, height } = labelSize(label);
  return (
    <g className="route" data-type={link.type} data-taken={taken}>
      <title>
        {label === "" ? MEANINGS[link.type] : `${MEANINGS[link.type]}: ${link.signals.join(", ")}`}
      </title>
      <path className="route-hover-area" d={path} />
      <path className="route-line" d={path} />
      <path className="route-arrow" d={arrow} />
      {label !== "" && (
        <g className="route-label" transform={`translate(${line.label.x} ${line.label.y})`}>
          <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={4} />
          <text>{label}</text>
        </g>
      )}
    </g>
  );
}
