import { Counter, Gauge, Histogram, Registry } from "@prometheus-io/client";
import type { Catalog } from "./catalog.ts";
import type { Dispatcher } from "./dispatcher.ts";

type About = { name: string; help: string; labelNames: string[]; registers: Registry[] };

export interface Metrics {
  registry: Registry;
  /** `route` is the pattern, so that callers cannot make up labels. */
  countRequest(route: string, status: number): void;
}

/** Counts what this process does, from its start. */
export function collectMetrics(dispatcher: Dispatcher, catalog: Catalog): Metrics {
  const registry = new Registry();
  const about = (name: string, help: string, ...labelNames: string[]): About => ({
    name: `agentgraph_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      ...about(name, help),
      collect() {
        this.set(read());
      },
    });
  const requests = new Counter(about("http_requests_total", "Requests answered.", "route", "status"));
  const runs = new Counter(about("runs_total", "Runs that ended.", "workflow", "version", "status"));
  const tokens = new Counter(about("tokens_total", "Tokens used.", "workflow", "version", "direction"));
  const cost = new Counter(
    about("cost_total", "The cost of model calls, by their price.", "workflow", "version"),
  );
  const durations = new Histogram({
    ...about(
      "run_duration_seconds",
      "From a run's start to its end, with any waiting.",
      "workflow",
      "version",
    ),
    buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800],
  });
  gauge("active_runs", "Runs at work in this process.", () => dispatcher.activeCount);
  gauge("deployed_workflows", "Workflows being served.", () => catalog.workflows.size);
  gauge("refused_deployments", "Deployments that were refused.", () => catalog.refusals.length);
  gauge("resident_memory_bytes", "The memory of this process.", () => process.memoryUsage.rss());

  dispatcher.observers.push(({ workflow, version, startedAt }) => ({
    event(event) {
      if (event.type === "call.finished" && event.usage) {
        tokens.inc({ workflow, version, direction: "input" }, event.usage.input_tokens);
        tokens.inc({ workflow, version, direction: "output" }, event.usage.output_tokens);
        cost.inc({ workflow, version }, event.usage.cost);
      } else if (event.type === "run.finished") {
        runs.inc({ workflow, version, status: event.status });
        durations.observe({ workflow, version }, (event.at - startedAt) / 1000);
      }
    },
    end: () => undefined,
  }));
  return { registry, countRequest: (route, status) => requests.inc({ route, status }) };
}
