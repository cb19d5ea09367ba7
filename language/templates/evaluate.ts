import { type Context, evalToken, type Filter, type Token, toValue, toValueSync, TypeGuards } from "liquidjs";
import type { Expression } from "./expression.ts";
import { COMPARISONS, isTruthy } from "./operators.ts";

/** Comparing with `nil`, `empty` or `blank` is a way to ask whether a name is set. */
export function testsForAbsence(comparison: Extract<Expression, { type: "comparison" }>): boolean {
  return [comparison.left, comparison.right].some(
    (side) =>
      side.type === "value" &&
      TypeGuards.isLiteralToken(side.token) &&
      typeof side.token.content !== "boolean",
  );
}

export function hasDefault(filters: readonly Filter[]): boolean {
  return filters.some((filter) => filter.name === "default" || filter.name === "optional");
}

function isAbsent(value: unknown): boolean {
  return (
    value === undefined || value === null || value === "" || (Array.isArray(value) && value.length === 0)
  );
}

function applyFilters(input: Expression, filters: Filter[], context: Context, lenient: boolean): unknown {
  let value: unknown = toValue(evaluate(input, context, lenient || hasDefault(filters)));
  for (const [index, filter] of filters.entries()) {
    if (filter.name === "default") {
      // Read only when needed, so that `steps.a | default: steps.b` works where just one of them ran.
      const isGuarded = lenient || hasDefault(filters.slice(index + 1));
      if (isAbsent(value))
        value = toValue(toValueSync(evalToken(filter.args[0] as Token, context, isGuarded)));
    } else if (value !== undefined || !hasDefault(filters.slice(index + 1))) {
      value = toValueSync(filter.render(value, context));
    }
  }
  return value;
}

/** With `lenient`, an unset name is undefined; without, it throws. `and` and `or` stop early. */
export function evaluate(expression: Expression, context: Context, lenient: boolean): unknown {
  const holds = (operand: Expression): boolean => isTruthy(evaluate(operand, context, lenient));
  switch (expression.type) {
    case "value":
      return toValueSync(evalToken(expression.token, context, lenient));
    case "text":
      return expression.text;
    case "not":
      return !holds(expression.operand);
    case "and":
      return expression.operands.every(holds);
    case "or":
      return expression.operands.some(holds);
    case "comparison": {
      const isGuarded = lenient || testsForAbsence(expression);
      const left = evaluate(expression.left, context, isGuarded);
      return COMPARISONS[expression.operator]?.(left, evaluate(expression.right, context, isGuarded));
    }
    case "filtered":
      return applyFilters(expression.input, expression.filters, context, lenient);
  }
}
