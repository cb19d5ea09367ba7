import type { ReactNode } from "react";
import { type Traffic, type TrafficFigures, WINDOWS } from "../../protocol/operations.ts";
import { Figure } from "../components/figure.tsx";
import { Chart, type ChartSpec } from "./chart.tsx";
import { formatFigure, hasTraffic } from "./format.ts";

const CHARTS: ChartSpec[] = [
  { title: "Requests", shape: "bars", series: [{ figure: "requests", colour: "blue" }] },
  { title: "Failures", shape: "bars", series: [{ figure: "failed", colour: "red" }] },
  { title: "Success rate", shape: "lines", series: [{ figure: "success_rate", colour: "green" }] },
  {
    title: "Latency",
    shape: "lines",
    series: [
      { figure: "p50_ms", label: "P50", colour: "blue" },
      { figure: "p95_ms", label: "P95", colour: "purple" },
      { figure: "p99_ms", label: "P99", colour: "yellow" },
    ],
  },
  { title: "Tokens", shape: "bars", series: [{ figure: "tokens", colour: "blue" }] },
  { title: "Cost", shape: "bars", series: [{ figure: "cost", colour: "blue" }] },
];

interface TrafficProps {
  traffic: Traffic;
  served: number;
  published: number;
}

export function TrafficCharts({ traffic, served, published }: TrafficProps): ReactNode {
  const { total, window } = traffic;
  const shown = (name: keyof TrafficFigures): string => formatFigure(total, name);
  const detail = (text: string): string | undefined => (hasTraffic(total) ? text : undefined);
  return (
    <>
      <dl className="figures">
        <Figure title="Deployments" detail={`${published} ${published === 1 ? "version" : "versions"}`}>
          {served}
        </Figure>
        <Figure title="Requests" detail={detail(`${shown("completed")} completed`)}>
          {shown("requests")}
        </Figure>
        <Figure title="Success rate" detail={detail(`${shown("failed")} failed`)}>
          {shown("success_rate")}
        </Figure>
        <Figure title="P95 latency" detail={detail(`median ${shown("p50_ms")}`)}>
          {shown("p95_ms")}
        </Figure>
        <Figure title="Cost" detail={detail(`${shown("tokens")} tokens`)}>
          {shown("cost")}
        </Figure>
      </dl>
      {hasTraffic(total) ? (
        <div className="charts">
          {CHARTS.map((spec) => (
            <Chart key={spec.title} spec={spec} traffic={traffic} />
          ))}
        </div>
      ) : (
        <p className="nothing placeholder">No traffic in the last {WINDOWS[window].label}.</p>
      )}
    </>
  );
}
