import { type ReactNode, useState } from "react";
import type { Traffic } from "../../protocol/operations.ts";
import type { ServedCatalog } from "../../protocol/operations-view.ts";
import type { PublishedWorkflow } from "../../protocol/versions.ts";
import { Icon } from "../components/icons.tsx";
import { Button } from "../toolkit.ts";
import { formatFigure, formatServed } from "./format.ts";
import { operate } from "./parts.tsx";

const FIRST_WEIGHT = 10;
const COLUMNS = [
  ["requests", "Requests"],
  ["success_rate", "Success"],
  ["p95_ms", "P95"],
  ["tokens", "Tokens"],
  ["cost", "Cost"],
] as const;

interface DeploymentProps {
  name: string;
  /** Absent while the service cannot say, and empty if it does not serve the workflow. */
  served: ServedCatalog["workflows"][number]["versions"] | undefined;
  published: PublishedWorkflow | undefined;
  figures: Traffic["versions"];
}

function Controls({ published: { name, versions, deployed } }: { published: PublishedWorkflow }): ReactNode {
  const [version, setVersion] = useState(deployed?.canary?.version ?? versions.at(-1)?.version ?? 1);
  const [weight, setWeight] = useState(String(deployed?.canary?.weight ?? FIRST_WEIGHT));
  const isMain = version === deployed?.version;
  const isCanary = version === deployed?.canary?.version;
  const canary = weight === "" ? Number.NaN : Number(weight);
  const canRollBack = Boolean(deployed?.canary ?? deployed?.previous);
  if (isMain && versions.length === 1 && !canRollBack) return null;
  return (
    <div className="release">
      <select
        aria-label={`Version of ${name}`}
        value={version}
        onChange={({ target }) => setVersion(Number(target.value))}
      >
        {versions.toReversed().map((one) => (
          <option key={one.version} value={one.version}>
            v{one.version} · {one.evaluated ? "evaluated" : "not evaluated"}
          </option>
        ))}
      </select>
      {deployed && !isMain && (
        <>
          <label>
            <input
              type="number"
              min={0}
              max={100}
              aria-label={`Canary weight of ${name}, in percent`}
              value={weight}
              onChange={({ target }) => setWeight(target.value)}
            />
            %
          </label>
          <Button
            disabled={!(canary >= 0 && canary <= 100)}
            onClick={() => operate({ action: "deploy", name, version, canary })}
          >
            {isCanary ? "Set Weight" : "Start Canary"}
          </Button>
        </>
      )}
      {!isMain && (
        <Button
          appearance={deployed ? "secondary" : "primary"}
          onClick={() => operate({ action: "deploy", name, version })}
        >
          {isCanary ? "Promote" : "Deploy to All"}
        </Button>
      )}
      {canRollBack && (
        <Button appearance="secondary" onClick={() => operate({ action: "rollBack", name })}>
          Roll Back
        </Button>
      )}
    </div>
  );
}

/** How the project's files differ from what is served, if they do. */
function lagOf({ served, published }: DeploymentProps): string | undefined {
  if (!served) return undefined;
  if (!published) return "This project has no version of it, so it cannot be changed from here.";
  const unlike = served.find(({ version, hash }) =>
    published.versions.every((one) => one.version !== version || one.hash !== hash),
  );
  if (unlike) return `This project lacks the v${unlike.version} that is served. Update it before you deploy.`;
  if (!published.deployed) return undefined;
  const wanted = formatServed(published.deployed);
  const [main, canary = null] = served;
  return wanted === formatServed({ version: main?.version ?? null, canary })
    ? undefined
    : `The project says ${wanted}. The service has yet to follow.`;
}

export function Deployment(props: DeploymentProps): ReactNode {
  const { name, served, published, figures } = props;
  const numbers = [...new Set([...(served ?? []), ...figures].map(({ version }) => version))];
  const lag = lagOf(props);
  return (
    <article className="deployment" aria-label={name}>
      <header>
        <h3>{name}</h3>
        {!served?.length && (
          <span className="muted">
            {published?.deployed ? formatServed(published.deployed) : "not deployed"}
          </span>
        )}
        {published && (
          // A new version or Deployment sets the controls to what is most likely wanted next.
          <Controls
            key={JSON.stringify([published.versions.length, published.deployed?.version])}
            published={published}
          />
        )}
      </header>
      {lag && (
        <p className="nothing" role="status">
          <Icon name="info" /> {lag}
        </p>
      )}
      {numbers.length > 0 && (
        <table>
          <thead>
            <tr>
              <th>Version</th>
              <th>Sessions</th>
              {COLUMNS.map(([figure, title]) => (
                <th key={figure} className="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {numbers.map((version) => {
              const weight = served?.find((one) => one.version === version)?.weight;
              const own = figures.find((one) => one.version === version);
              return (
                <tr key={version}>
                  <td>
                    v{version} {served?.[1]?.version === version && <span className="muted">canary</span>}
                  </td>
                  <td>
                    {weight === undefined ? (
                      <span className="muted">no longer served</span>
                    ) : (
                      <>
                        <meter max={100} value={weight} aria-hidden /> {Number(weight.toFixed(3))}%
                      </>
                    )}
                  </td>
                  {COLUMNS.map(([figure]) => (
                    <td key={figure} className="number">
                      {formatFigure(own, figure)}
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
    </article>
  );
}
