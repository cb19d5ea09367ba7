import type { ReactNode } from "react";
import type { Inspection } from "../../../protocol/canvas.ts";
import { IconButton } from "../../components/icons.tsx";
import { edit } from "../editing/changes.ts";
import type { Editing } from "../editing/use-editing.ts";
import { TextBox } from "./controls.tsx";

interface RoutesProps {
  step: string;
  inspection: Inspection;
  editing: Editing;
}

export function Routes({ step, inspection, editing }: RoutesProps): ReactNode {
  const { routes, targets, hasOpenSignals } = inspection;
  if (routes.length === 0) return null;
  const route = (signal: string, to: string[]): void => edit({ type: "route", step, signal, to });
  return (
    <section className="routes">
      <h3>Routes</h3>
      {routes.map(({ signal, to, help }) => {
        const parallel =
          to.length === 0 || to.includes("END")
            ? []
            : targets.filter((id) => id !== "END" && !to.includes(id));
        return (
          <div key={signal} className="route-row">
            <code title={help}>{signal}</code>
            <div>
              {(to.length > 0 ? to : [""]).map((target, index) => (
                <select
                  key={index}
                  aria-label={`Route for ${signal}`}
                  value={target}
                  onChange={({ target: { value } }) =>
                    route(
                      signal,
                      value.startsWith("+")
                        ? [...to, value.slice(1)]
                        : to.toSpliced(index, 1, value).filter(Boolean),
                    )
                  }
                >
                  <option value="">No route</option>
                  {[...new Set([...targets, ...to])].map((id) => (
                    <option key={id}>{id}</option>
                  ))}
                  {parallel.length > 0 && (
                    <optgroup label="Also, in parallel">
                      {parallel.map((id) => (
                        <option key={id} value={`+${id}`}>
                          and {id}
                        </option>
                      ))}
                    </optgroup>
                  )}
                </select>
              ))}
            </div>
            <IconButton
              icon="add"
              label={`Add a Step on ${signal}`}
              onClick={() => editing.openPalette({ from: { step, signal } })}
            />
          </div>
        );
      })}
      {hasOpenSignals && (
        <TextBox
          key={routes.length}
          label="Add a signal"
          placeholder="Name of a new signal"
          value=""
          onCommit={(name) =>
            routes.some(({ signal }) => signal === name.trim()) || route(name.trim(), ["END"])
          }
        />
      )}
    </section>
  );
}
