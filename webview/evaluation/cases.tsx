import { type ReactNode, useMemo, useState } from "react";
import type { Comparison, Evaluation } from "../../protocol/evaluation.ts";
import { formatDuration } from "../../protocol/trace-text.ts";
import { StatusIcon } from "../components/icons.tsx";
import { CaseDetails } from "./case-details.tsx";

/** Thousands of rows at once would stall the view. */
const PAGE = 200;
const CHANGES = ["regressed", "fixed", "added", "edited"] as const;

interface CasesProps {
  shown: Evaluation;
  baseline?: Evaluation;
  comparison?: Comparison;
  tag?: string;
}

export function Cases({ shown, baseline, comparison, tag }: CasesProps): ReactNode {
  const [filter, setFilter] = useState("all");
  const [limit, setLimit] = useState(PAGE);
  const [selectedId, select] = useState<string>();
  const groups = useMemo(() => {
    const cases = shown.cases.filter(({ tags }) => tag === undefined || tags.includes(tag));
    const failed = cases.filter(({ status }) => status === "failed");
    const changed = CHANGES.map((change) => {
      const ids = new Set(comparison?.[change]);
      return [change, new Set(cases.filter(({ id }) => ids.has(id)))] as const;
    });
    return new Map([["all", new Set([...failed, ...cases])], ["failed", new Set(failed)], ...changed]);
  }, [shown, comparison, tag]);
  const listed = [...(groups.get(filter) ?? [])];
  const selected = listed.find(({ id }) => id === selectedId) ?? listed[0];
  const removed = comparison?.removed ?? [];
  return (
    <section className="cases">
      <div className="filters">
        <h2>{tag === undefined ? "Cases" : `Cases tagged ${tag}`}</h2>
        {[...groups]
          .filter(([name, { size }]) => size > 0 || name === filter)
          .map(([name, { size }]) => (
            <button
              key={name}
              type="button"
              className="chip"
              aria-pressed={name === filter}
              onClick={() => setFilter(name)}
            >
              {size} {name === "all" ? "in all" : name}
            </button>
          ))}
        {removed.length > 0 && (
          <span className="muted" title={removed.slice(0, PAGE).join(", ")}>
            {removed.length} removed
          </span>
        )}
      </div>
      <div className="case-list">
        {listed.slice(0, limit).map((one) => (
          <button
            key={one.id}
            type="button"
            className="case-row"
            aria-current={one === selected}
            onClick={() => select(one.id)}
          >
            <StatusIcon status={one.status === "passed" ? "completed" : "failed"} />
            <span className="case-name" title={`${one.id}: ${one.status}`}>
              {one.id}
            </span>
            {CHANGES.filter((change) => groups.get(change)?.has(one)).map((change) => (
              <span key={change} className="change" data-change={change}>
                {change}
              </span>
            ))}
            {one.repeats && (
              <span>
                {one.repeats.passed} of {one.repeats.total}
              </span>
            )}
            <span className="muted">{formatDuration(one.duration_ms)}</span>
          </button>
        ))}
        {listed.length > limit && (
          <button type="button" className="link" onClick={() => setLimit(limit + PAGE)}>
            Show more of the other {(listed.length - limit).toLocaleString()}
          </button>
        )}
      </div>
      {selected && (
        <CaseDetails
          key={selected.id}
          evaluation={shown.id}
          one={selected}
          before={baseline?.cases.find(({ id }) => id === selected.id)}
        />
      )}
    </section>
  );
}
