import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import UPlot from "uplot";
import type { Traffic, TrafficFigures } from "../../protocol/operations.ts";
import { FORMATS, formatFigure, formatMoment } from "./format.ts";

const HEIGHT = 120;
const DAY_MS = 86_400_000;
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].flatMap((power) =>
  [1, 2, 5].map((one) => one * 10 ** power),
);

export interface ChartSpec {
  title: string;
  /** Amounts are drawn as bars, and levels as lines. */
  shape: "bars" | "lines";
  series: [Series, ...Series[]];
}

interface Series {
  figure: keyof TrafficFigures;
  label?: string;
  /** One of the theme's chart colours. */
  colour: "blue" | "green" | "red" | "purple" | "yellow";
}

function optionsOf({ shape, series }: ChartSpec, element: HTMLElement): Omit<UPlot.Options, "width"> {
  // A canvas knows no CSS variables, and these functions are called again at each drawing.
  const themed = (name: string) => (): string => getComputedStyle(element).getPropertyValue(name);
  const [{ figure }] = series;
  const axis = {
    stroke: themed("--vscode-descriptionForeground"),
    font: `11px ${getComputedStyle(element).fontFamily}`,
    ticks: { show: false },
  };
  const formatTick = (value: number): string =>
    figure === "tokens" || figure === "requests"
      ? value.toLocaleString(undefined, { notation: "compact" })
      : FORMATS[figure](value);
  return {
    height: HEIGHT,
    ms: 1,
    padding: [12, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { y: { range: (_plot, _least, most) => [0, figure === "success_rate" ? 1 : most * 1.1 || 1] } },
    axes: [
      {
        ...axis,
        size: 26,
        gap: 9,
        space: 60,
        grid: { show: false },
        values: (_plot, ticks, _axis, _space, step) =>
          ticks.map((at) =>
            new Date(at).toLocaleString(
              undefined,
              step >= DAY_MS ? { month: "short", day: "numeric" } : { timeStyle: "short" },
            ),
          ),
      },
      {
        ...axis,
        size: figure === "cost" ? 64 : 52,
        space: 22,
        grid: { stroke: themed("--grid"), width: 1 },
        ...(figure !== "cost" && figure !== "success_rate" && { incrs: WHOLE_STEPS }),
        values: (_plot, ticks) => ticks.map(formatTick),
      },
    ],
    series: [
      {},
      ...series.map(({ colour }): UPlot.Series => {
        const paint = themed(`--vscode-charts-${colour}`);
        return shape === "bars"
          ? { fill: paint, width: 0, paths: UPlot.paths.bars?.({ size: [0.75] }), points: { show: false } }
          : { stroke: paint, width: 1.5, points: { show: true, size: 3, fill: paint, filter: lonePoints } };
      }),
    ],
  };
}

/** A value between two gaps has no line to show it. */
function lonePoints({ data }: UPlot, series: number): number[] {
  const values = Array.from(data[series] ?? []);
  const isGap = (index: number): boolean => (values[index] ?? null) === null;
  return [...values.keys()].filter((index) => !isGap(index) && isGap(index - 1) && isGap(index + 1));
}

/** Its caption gives the whole window's figures, or those of the point under the pointer or the arrow keys. */
export function Chart({ spec, traffic }: { spec: ChartSpec; traffic: Traffic }): ReactNode {
  const { points, total } = traffic;
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<UPlot>(null);
  const [index, setIndex] = useState<number>();

  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const hooks = { setCursor: [({ cursor }: UPlot) => setIndex(cursor.idx ?? undefined)] };
    const drawn = new UPlot(
      { ...optionsOf(spec, element), width: element.clientWidth, hooks },
      undefined,
      element,
    );
    const sizing = new ResizeObserver(() => drawn.setSize({ width: element.clientWidth, height: HEIGHT }));
    const theming = new MutationObserver(() => drawn.redraw());
    sizing.observe(element);
    theming.observe(document.documentElement, { attributeFilter: ["style"] });
    plot.current = drawn;
    return () => {
      sizing.disconnect();
      theming.disconnect();
      drawn.destroy();
    };
  }, [spec]);
  useEffect(() => {
    const values = spec.series.map(({ figure }) => points.map((point) => point[figure]));
    plot.current?.setData([points.map(({ at }) => at), ...values]);
  }, [spec, points]);

  const last = points.length - 1;
  function pointAt(wanted: number | undefined): void {
    const at = wanted === undefined ? undefined : points[Math.min(last, Math.max(0, wanted))]?.at;
    plot.current?.setCursor(
      at === undefined ? { left: -10, top: -10 } : { left: plot.current.valToPos(at, "x"), top: 0 },
    );
  }
  function onKeyDown(event: KeyboardEvent): void {
    const now = index ?? last;
    const wanted = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: last }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    pointAt(wanted);
  }

  const point = index === undefined ? undefined : points[index];
  const moment = point && formatMoment(point.at, "short");
  const texts = spec.series.map(
    ({ figure, label = "" }) => `${label} ${formatFigure(point ?? total, figure)}`,
  );
  return (
    <figure className="chart">
      <figcaption>
        <h3>{moment ?? spec.title}</h3>
        {spec.series.map(({ figure, colour }, place) => (
          <span key={figure} className="series" data-colour={colour}>
            {texts[place]}
          </span>
        ))}
      </figcaption>
      <div
        ref={holder}
        role="slider"
        tabIndex={0}
        aria-label={`${spec.title} over time`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index ?? last}
        aria-valuetext={`${moment ?? "In all"}: ${texts.join(", ")}`}
        onKeyDown={onKeyDown}
        onBlur={() => pointAt(undefined)}
      />
    </figure>
  );
}
