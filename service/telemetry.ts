import { type Attributes, ROOT_CONTEXT, type Span, SpanStatusCode, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import type { RunError } from "../protocol/events.ts";
import type { Observer } from "./dispatcher.ts";

export interface Telemetry {
  observer: Observer;
  /** Sends the spans that are left. */
  close(): Promise<void>;
}

function note(span: Span | undefined, error: RunError | undefined): void {
  if (error) span?.setAttribute("error.type", error.code).setStatus({ code: SpanStatusCode.ERROR });
}

/** A span for each run, step and call, with names, times and counts, and none of the run's text. */
export function startTelemetry(url: string, serviceName: string): Telemetry {
  const provider = new TracerProvider({
    resource: resourceFromAttributes({ "service.name": serviceName }),
    spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter({ url }) })],
  });
  const tracer = provider.getTracer("agentgraph");
  const observer: Observer = ({ id, workflow, version }) => {
    /** By the visit's key. The run's own is under "", and a call's under its visit's key and its number. */
    const open = new Map<string, Span>();
    const begin = (key: string, name: string, parent: string | undefined, attributes: Attributes): void => {
      const outer = open.get(parent ?? "") ?? open.get("");
      open.set(
        key,
        tracer.startSpan(name, { attributes }, outer ? trace.setSpan(ROOT_CONTEXT, outer) : ROOT_CONTEXT),
      );
    };
    const finish = (key: string, error: RunError | undefined, attributes: Attributes): void => {
      note(open.get(key), error);
      open.get(key)?.setAttributes(attributes).end();
      open.delete(key);
    };
    return {
      event(event) {
        switch (event.type) {
          case "run.started":
          case "run.resumed":
            return begin("", `run ${workflow}`, undefined, {
              "agentgraph.run.id": id,
              "agentgraph.version": version,
            });
          case "run.waiting":
            return finish("", undefined, { "agentgraph.run.status": "waiting" });
          case "run.finished":
            return finish("", event.error, { "agentgraph.run.status": event.status });
          case "step.started":
            return begin(event.key, `step ${event.step}`, event.parent, {
              "agentgraph.step.kind": event.kind,
            });
          case "step.finished":
            return finish(event.key, event.error, { "agentgraph.step.signal": event.signal });
          case "call.started":
            return begin(`${event.key} ${event.call}`, "call", event.key, {
              "agentgraph.call.attempt": event.attempt,
            });
          case "call.finished":
            return finish(`${event.key} ${event.call}`, event.error, {
              "gen_ai.usage.input_tokens": event.usage?.input_tokens,
              "gen_ai.usage.output_tokens": event.usage?.output_tokens,
            });
          default:
        }
      },
      end() {
        for (const span of open.values()) span.end();
      },
    };
  };
  return { observer, close: () => provider.shutdown() };
}
