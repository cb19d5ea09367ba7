/** From a step to the route that it takes. */
import { type Mock, standsIn } from "../../language/documents/tests.ts";
import type { ErrorCode } from "../../language/error-codes.ts";
import type { Node } from "../../language/graph/graph.ts";
import { toText } from "../../language/json.ts";
import { STEP_LIMITS } from "../../language/steps/definition.ts";
import { quoteAll } from "../../language/suggest.ts";
import { describeValue } from "../../language/templates/operators.ts";
import type { RunError } from "../../protocol/events.ts";
import { Failure, isRoutable, limitFailure } from "../failure.ts";
import type { StepContext, StepOutput } from "../steps/executor.ts";
import { executorOf } from "../steps/registry.ts";
import { refusedSideEffect } from "./calls.ts";
import type { Run } from "./run.ts";
import type { Visit } from "./scheduler.ts";

/** A failure takes its own route, else `error`. */
export function failureRoute({ routes }: Node, error: RunError): string | undefined {
  return isRoutable(error)
    ? [error.signal ?? error.code, "error"].find((signal) => routes.get(signal)?.type === "failure")
    : undefined;
}

export function isExhausted({ node, number }: Visit): boolean {
  return number > (node.step.typed?.data.max_visits ?? Infinity);
}

/** The failure that goes by a code or an exit's name. */
function failureNamed(name: NonNullable<Mock["error"]> | "error", { step }: Node, message: string): Failure {
  const limit = STEP_LIMITS.find(
    (exit) =>
      exit === name && (exit !== "budget_exceeded" || step.typed?.definition.failures?.includes(exit)),
  );
  return limit
    ? limitFailure(limit, message)
    : new Failure(name === "error" ? "node_error" : (name as ErrorCode), message);
}

/** The key of the route for a signal. Throws where a value has chosen one that leads nowhere. */
export function routeFor(node: Node, signal = "default"): string {
  const { routes, step } = node;
  const route = routes.get(signal);
  if (route?.type === "failure")
    throw failureNamed(signal as "error", node, `The step signalled "${signal}".`);
  if (route?.type === "result" || (signal === "default" && !step.signals.open)) return signal;
  if (step.routes.has("default") || step.routes.size === 0) return "default";
  const message = `The value ${describeValue(signal)} has no route. The routes are ${quoteAll([...step.routes.keys()])}: add it, or "default".`;
  throw new Failure("node_error", message);
}

export function perform(node: Node, context: StepContext, run: Run): StepOutput | Promise<StepOutput> {
  const { kind, typed } = node.step;
  if (!kind || !typed)
    throw new Failure("invalid_graph", `"${node.id}" is not a valid step for this version of Agent Graph.`);
  const executor = executorOf(kind);
  const { mock } = context;
  if (mock?.error) throw failureNamed(mock.error, node, `The test made "${node.id}" fail.`);
  if (mock && standsIn(mock))
    return (
      executor.standIn?.(typed.data, mock) ?? {
        result: mock.result ?? null,
        signal: toText(mock.signal ?? "default"),
      }
    );
  if (typed.data.effect === "write" && !run.started.allow_side_effects) throw refusedSideEffect(node.id);
  return executor.run(typed.data, context);
}
