import { type CSSProperties, type ReactNode, useMemo } from "react";
import { type Evaluation, type Figures, figuresByTag, formatShare } from "../../protocol/evaluation.ts";
import { formatDuration } from "../../protocol/trace-text.ts";

interface HeatProps {
  shown: Evaluation;
  baseline?: Evaluation;
  /** The one whose cases are listed. */
  tag: string | undefined;
  onChoose: (tag: string | undefined) => void;
}

function Heat({ figures }: { figures: Figures | undefined }): ReactNode {
  if (!figures) return <td className="muted">no cases</td>;
  const { pass_rate, passed, failed } = figures;
  return (
    <td className="heat" style={{ "--rate": pass_rate } as CSSProperties}>
      {formatShare(pass_rate)}{" "}
      <small>
        {passed} of {passed + failed}
      </small>
    </td>
  );
}

export function HeatTable({ shown, baseline, tag: chosen, onChoose }: HeatProps): ReactNode {
  const now = useMemo(() => figuresByTag(shown), [shown]);
  const before = useMemo(() => baseline && figuresByTag(baseline), [baseline]);
  if (now.size === 0) return null;
  return (
    <section className="tags">
      <table aria-label="Pass rate by tag">
        <thead>
          <tr>
            <th>By tag</th>
            {before && <th>Compared</th>}
            <th>This one</th>
            <th>P95</th>
          </tr>
        </thead>
        <tbody>
          {Array.from(now, ([tag, figures]) => (
            <tr key={tag}>
              <th scope="row">
                <button
                  type="button"
                  className="chip"
                  title="List only its cases"
                  aria-pressed={tag === chosen}
                  onClick={() => onChoose(tag === chosen ? undefined : tag)}
                >
                  {tag}
                </button>
              </th>
              {before && <Heat figures={before.get(tag)} />}
              <Heat figures={figures} />
              <td>{formatDuration(figures.p95_ms)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
