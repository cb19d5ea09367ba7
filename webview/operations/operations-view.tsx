import type { ReactNode } from "react";
import { ENDINGS, WINDOW_NAMES, WINDOWS } from "../../protocol/operations.ts";
import type { OperationsChoice, ServedQuestion, ToOperationsView } from "../../protocol/operations-view.ts";
import { STATUSES } from "../../protocol/statuses.ts";
import { Icon, IconButton } from "../components/icons.tsx";
import { Questions } from "../components/question.tsx";
import { Button } from "../toolkit.ts";
import { useLatest } from "../use-messages.ts";
import { Deployment } from "./deployment.tsx";
import { formatUser } from "./format.ts";
import { Heading } from "./heading.tsx";
import { Log, Rollouts } from "./history.tsx";
import { operate, Section, valueOf } from "./parts.tsx";
import { EndedRuns, RunLink, RunTable } from "./runs.tsx";
import { TrafficCharts } from "./traffic.tsx";

interface ChooserProps {
  label: string;
  name: keyof OperationsChoice;
  choice: OperationsChoice;
  options: [value: string, text: string][];
}

function Chooser({ label, name, choice, options }: ChooserProps): ReactNode {
  return (
    <select
      aria-label={label}
      value={choice[name]}
      onChange={({ target }) => operate({ action: "choose", choice: { [name]: target.value } })}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Problem({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="notice" data-status="failed" role="alert">
      <h2>
        <Icon name="error" /> {title}
      </h2>
      <pre>{children}</pre>
    </section>
  );
}

function Approval({ question }: { question: ServedQuestion }): ReactNode {
  return (
    <div>
      <span className="muted">
        {question.workflow}, for {formatUser(question.user)}, in run
      </span>{" "}
      <RunLink runId={question.run_id} />
      <Questions asked={{ type: "questions", questions: [question], more: 0 }} />
    </div>
  );
}

function Report({ shown }: { shown: ToOperationsView }): ReactNode {
  const { choice, status, problem, activity, approvals } = shown;
  const catalog = valueOf(shown.catalog);
  const published = valueOf(shown.published) ?? [];
  const names = [...new Set([...(catalog?.workflows ?? []), ...published].map(({ name }) => name))].sort();
  const isChosen = ({ name }: { name: string }): boolean =>
    choice.workflow === "" || name === choice.workflow;
  const served = new Set([...(catalog?.workflows.map(({ name }) => name) ?? []), choice.workflow]);
  served.delete("");
  return (
    <div className="operations">
      {problem && (
        <Problem title={status === "stopped" ? "The service is not running" : "The service cannot be read"}>
          {problem}
        </Problem>
      )}
      {status === "stopped" && (
        <div className="nothing placeholder">
          <p>
            Start the service to serve this project's Deployments on this machine, or watch one that runs
            elsewhere.
          </p>
          <Button appearance="secondary" onClick={() => operate({ action: "connect" })}>
            Connect...
          </Button>
        </div>
      )}
      {catalog?.refusals.map(({ name, file, reason }) => (
        <Problem key={name + file + reason} title={`Refused ${name ? `${name}, in ` : ""}${file}`}>
          {reason}
        </Problem>
      ))}
      <Section
        title="Traffic"
        reading={shown.traffic}
        tools={
          <>
            <Chooser
              label="Workflow"
              name="workflow"
              choice={choice}
              options={[
                ["", "All workflows"],
                ...Array.from(served, (name): [string, string] => [name, name]),
              ]}
            />
            <Chooser
              label="Window"
              name="window"
              choice={choice}
              options={WINDOW_NAMES.map((name) => [name, `Last ${WINDOWS[name].label}`])}
            />
          </>
        }
      >
        {(traffic) => (
          <TrafficCharts
            traffic={traffic}
            served={catalog?.workflows.filter(isChosen).length ?? 0}
            published={published.filter(isChosen).flatMap(({ versions }) => versions).length}
          />
        )}
      </Section>
      <Section
        title="Deployments"
        reading={shown.published}
        tools={
          <Button appearance="secondary" onClick={() => operate({ action: "publish" })}>
            Publish Version
          </Button>
        }
      >
        {() =>
          names.length === 0 ? (
            <p className="nothing">Nothing is published. Publish a workflow, then deploy it here.</p>
          ) : (
            names
              .filter((name) => !catalog || isChosen({ name }))
              .map((name) => (
                <Deployment
                  key={name}
                  name={name}
                  served={catalog && (catalog.workflows.find((one) => one.name === name)?.versions ?? [])}
                  published={published.find((one) => one.name === name)}
                  figures={valueOf(shown.traffic)?.versions.filter(({ workflow }) => workflow === name) ?? []}
                />
              ))
          )
        }
      </Section>
      <Section title="Approvals" reading={valueOf(approvals)?.questions.length === 0 ? undefined : approvals}>
        {({ questions, hasMore }) => (
          <>
            {questions.map((question) => (
              <Approval key={question.id} question={question} />
            ))}
            {hasMore && <p className="nothing">More will show as these are answered.</p>}
          </>
        )}
      </Section>
      <Section
        title="Recent runs"
        reading={activity}
        tools={
          <>
            <IconButton
              icon="search"
              label="Open a Run by Its Id"
              onClick={() => operate({ action: "findRun" })}
            />
            <Chooser
              label="Status"
              name="ending"
              choice={choice}
              options={[
                ["", "Any status"],
                ...ENDINGS.map((one): [string, string] => [one, STATUSES[one].label]),
              ]}
            />
          </>
        }
      >
        {({ ended }) =>
          ended.length > 0 ? (
            <EndedRuns key={choice.workflow + choice.ending} runs={ended} />
          ) : (
            <p className="nothing">None has ended.</p>
          )
        }
      </Section>
      {/* Below the recent runs, which its changing height would move. */}
      <Section title="Live runs" reading={activity}>
        {({ live, more_live }) => (
          <>
            {live.length > 0 ? (
              <RunTable runs={live.toReversed()} isLive />
            ) : (
              <p className="nothing">None at the moment.</p>
            )}
            {more_live && <p className="nothing">These are the newest {live.length}.</p>}
          </>
        )}
      </Section>
      <div className="side-by-side">
        <Section title="Rollouts" reading={shown.rollouts}>
          {(rollouts) => <Rollouts rollouts={rollouts} />}
        </Section>
        <Section title="Log" reading={shown.log}>
          {(lines) => <Log lines={lines} />}
        </Section>
      </div>
    </div>
  );
}

export function OperationsView(): ReactNode {
  const shown = useLatest("operations");
  if (!shown) return <div className="empty">Loading…</div>;
  return (
    <>
      <Heading shown={shown} />
      <Report key={shown.choice.service} shown={shown} />
    </>
  );
}
