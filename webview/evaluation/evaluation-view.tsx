import { type ReactNode, useMemo, useState } from "react";
import {
  compare,
  type Evaluation,
  type EvaluationSummary,
  formatShare,
  shortHash,
} from "../../protocol/evaluation.ts";
import { MockTag, TextButton } from "../components/icons.tsx";
import { send } from "../host.ts";
import { Button } from "../toolkit.ts";
import { useLatest } from "../use-messages.ts";
import { Cases } from "./cases.tsx";
import { Figures } from "./figures.tsx";
import { HeatTable } from "./heat-table.tsx";
import { formatTime, ReviewForm } from "./review-form.tsx";

interface Shown {
  all: EvaluationSummary[];
  shown: Evaluation;
  baseline?: Evaluation;
}

function optionFor({ id, created_at, pass_rate, model, replayed }: EvaluationSummary): ReactNode {
  return (
    <option key={id} value={id}>
      {[formatTime(created_at), formatShare(pass_rate), model, replayed && "replayed", id]
        .filter(Boolean)
        .join(" · ")}
    </option>
  );
}

function Heading({ all, shown, baseline }: Shown): ReactNode {
  const { id, suite, file, hash, mock, repeat, replayed } = shown;
  const against = !baseline
    ? ""
    : baseline.hash === hash
      ? ", the same in both"
      : `, against ${shortHash(baseline.hash)}`;
  const facts = [
    file,
    `behaviour ${shortHash(hash)}${against}`,
    ...(replayed ? ["replayed from recordings"] : []),
    ...(repeat > 1 ? [`each case ${repeat} times`] : []),
  ];
  return (
    <>
      <header className="bar">
        <h1>{suite}</h1>
        {mock && <MockTag />}
        <span className="bar-detail">{facts.join(" · ")}</span>
        <TextButton icon="play" label="Evaluate Again" onClick={() => send({ type: "evaluate" })} />
      </header>
      <div className="choices">
        <label>
          Evaluation
          <select value={id} onChange={({ target }) => send({ type: "showEvaluation", id: target.value })}>
            {all.map(optionFor)}
          </select>
        </label>
        <label>
          Compared with
          <select
            value={baseline?.id ?? ""}
            onChange={({ target }) => send({ type: "showEvaluation", id, baseline: target.value })}
          >
            <option value="">Nothing</option>
            {all.filter((one) => one.id !== id).map(optionFor)}
          </select>
        </label>
      </div>
    </>
  );
}

function Report({ shown, baseline }: Omit<Shown, "all">): ReactNode {
  const comparison = useMemo(() => baseline && compare(baseline, shown), [baseline, shown]);
  const [tag, setTag] = useState<string>();
  return (
    <div className="evaluation">
      <Figures shown={shown} comparison={comparison} />
      <div className="overview">
        <HeatTable shown={shown} baseline={baseline} tag={tag} onChoose={setTag} />
        {shown.reasons.length > 0 && (
          <section>
            <h2>Why cases failed</h2>
            <dl className="reasons">
              {shown.reasons.map(({ reason, cases }) => (
                <div key={reason}>
                  <dt>{reason}</dt>
                  <dd>{cases}</dd>
                </div>
              ))}
            </dl>
          </section>
        )}
        <ReviewForm review={shown.review} />
      </div>
      <Cases key={baseline?.id} shown={shown} baseline={baseline} comparison={comparison} tag={tag} />
    </div>
  );
}

export function EvaluationView(): ReactNode {
  const message = useLatest("evaluation");
  if (!message) return <div className="empty">Loading…</div>;
  const { all, shown, baseline } = message;
  if (!shown) {
    return (
      <div className="empty">
        An evaluation runs every test case and keeps the outcome, to compare with the next.
        <Button onClick={() => send({ type: "evaluate" })}>Evaluate</Button>
      </div>
    );
  }
  return (
    <>
      <Heading all={all} shown={shown} baseline={baseline} />
      <Report key={shown.id} shown={shown} baseline={baseline} />
    </>
  );
}
