/** From a visit to the route that it takes. */
import type { Mock } from "../../language/documents/tests.ts";
import type { ErrorCode } from "../../language/error-codes.ts";
import type { Node } from "../../language/graph/graph.ts";
import { toText } from "../../language/json.ts";
import { isFailureSignal } from "../../language/steps/signals.ts";
import { quoteAll } from "../../language/suggest.ts";
import { describeValue } from "../../language/templates/operators.ts";
import { Failure } from "../failure.ts";
import type { StepContext, StepOutput } from "../steps/executor.ts";
import { executorOf } from "../steps/registry.ts";
import type { Visit } from "./scheduler.ts";
import { refusedSideEffect } from "./calls.ts";

/** These are about the run as a whole, so no route and no `on_error` gets past them. */
const NEVER_ROUTED: ErrorCode[] = [
  "budget_exceeded",
  "cancelled",
  "side_effects_not_approved",
  "invalid_graph",
];

export function isRoutable(code: ErrorCode): boolean {
  return !NEVER_ROUTED.includes(code);
}

/** A failure takes its own route, else `error`. */
export function failureRoute({ routes }: Node, code: ErrorCode): string | undefined {
  return isRoutable(code)
    ? [code, "error"].find((signal) => routes.get(signal)?.type === "failure")
    : undefined;
}

export function isExhausted({ node, number }: Visit): boolean {
  return number > (node.step.typed?.data.max_visits ?? Infinity);
}

/** The key of the route for a signal. Throws where a value has chosen one that leads nowhere. */
export function routeFor({ routes, step }: Node, signal = "default"): string {
  const route = routes.get(signal);
  if (route && isFailureSignal(signal)) {
    throw new Failure(
      signal === "error" ? "node_error" : (signal as ErrorCode),
      `The step signalled "${signal}".`,
    );
  }
  if (route?.type === "result" || !step.signals.open) return signal;
  if (routes.has("default")) return "default";
  const message = `The value ${describeValue(signal)} has no route. The routes are ${quoteAll([...routes.keys()])}: add it, or "default".`;
  throw new Failure("node_error", message);
}

export function perform(
  node: Node,
  context: StepContext,
  mock: Mock | undefined,
  allowSideEffects: boolean,
): StepOutput | Promise<StepOutput> {
  const { kind, typed } = node.step;
  if (!kind || !typed)
    throw new Failure("invalid_graph", `"${node.id}" is not a valid step for this version of Agent Graph.`);
  const executor = executorOf(kind);
  if (mock?.error) throw new Failure(mock.error, `The test made "${node.id}" fail.`);
  if (mock)
    return (
      executor.standIn?.(typed.data, mock) ?? {
        result: mock.result ?? null,
        signal: toText(mock.signal ?? "default"),
      }
    );
  if (typed.data.effect === "write" && !allowSideEffects) throw refusedSideEffect(node.id);
  return executor.run(typed.data, context);
}
