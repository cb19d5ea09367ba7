import { Context, toValueSync } from "liquidjs";
import { isObject, type Json, type JsonObject, own, toText } from "../json.ts";
import { type CompiledExpression, compileCondition, compileExpression } from "./condition.ts";
import { CLOCK, ZONE, liquid } from "./engine.ts";
import { evaluate } from "./evaluate.ts";
import { withoutPosition } from "./faults.ts";
import { isTruthy } from "./operators.ts";
import {
  type Compiled,
  compileTemplate,
  hasTemplate,
  type Inserted,
  PartsEmitter,
  toJson,
} from "./template.ts";

/** What a template can read. Each gives undefined for what is not set. */
export interface Names {
  get(name: string): Json | undefined;
  /** `steps.<id>`, without building all of `steps`. */
  step(id: string): Json | undefined;
}

/** A template or condition failed on the values of this run. */
class RenderFailure extends Error {}

/** By liquidjs's words for them. */
const PASSED_LIMITS = {
  "memory alloc limit exceeded": "it passed the limit of 100 million characters",
  "template render limit exceeded": "it passed the limit of 5 s",
};

function contextFor(compiled: Compiled, names: Names): Context {
  const values = Object.create(null) as Record<string, Json | undefined>;
  let someSteps: Record<string, Json | undefined> | undefined;
  for (const { segments } of compiled.reads) {
    const [name, field] = segments;
    if (name.key === "steps" && field) {
      someSteps ??= Object.create(null) as JsonObject;
      someSteps[field.key] = names.step(String(field.key));
    } else values[name.key] ??= names.get(String(name.key));
  }
  values.steps ??= someSteps as JsonObject | undefined;
  const context = new Context(values, liquid.options, { sync: true }, { liquid });
  for (const name of [CLOCK, ZONE]) context.setRegister(name, () => names.get(name));
  return context;
}

function run<Result>(compiled: Compiled, names: Names, action: (context: Context) => Result): Result {
  if (compiled.fault) throw new RenderFailure(compiled.fault.message);
  try {
    return action(contextFor(compiled, names));
  } catch (error) {
    const cause = withoutPosition(error as Error);
    const limit = own(PASSED_LIMITS, cause);
    if (limit) throw new RenderFailure(`A template failed: ${limit}. Give it less, or use a script.`);
    const unset = /^undefined variable: (.*)/.exec(cause)?.[1];
    if (unset === undefined) throw new RenderFailure(`A template failed: ${cause}.`);
    throw new RenderFailure(`"${unset}" is not set. Supply it, or guard it with "| default:" or "{% if %}".`);
  }
}

function valueOf(compiled: CompiledExpression, names: Names): Json {
  const { expression } = compiled;
  return run(compiled, names, (context) => toJson(expression && evaluate(expression, context, false)));
}

/** The author's text and the inserted values, in order, for a destination that escapes the values. */
export function renderParts(source: string, names: Names): (string | Inserted)[] {
  if (!hasTemplate(source)) return [source];
  const template = compileTemplate(source);
  const emitter = new PartsEmitter();
  run(template, names, (context) =>
    toValueSync(liquid.renderer.renderTemplates(template.nodes, context, emitter)),
  );
  return emitter.parts;
}

export function renderText(source: string, names: Names): string {
  return renderParts(source, names)
    .map((part) => (typeof part === "string" ? part : toText(part.value)))
    .join("");
}

/** Renders each text in a structure. One that is exactly a `{{ … }}` keeps its value's type. */
export function renderValue(source: Json, names: Names): Json {
  if (Array.isArray(source)) return source.map((item) => renderValue(item, names));
  if (isObject(source)) {
    return Object.fromEntries(Object.entries(source).map(([key, value]) => [key, renderValue(value, names)]));
  }
  if (typeof source !== "string" || !hasTemplate(source)) return source;
  const { only, reads } = compileTemplate(source);
  return only ? valueOf({ expression: only, reads }, names) : renderText(source, names);
}

export function evaluateExpression(source: string, names: Names): Json {
  return valueOf(compileExpression(source), names);
}

export function conditionHolds(source: string | boolean, names: Names): boolean {
  const condition = compileCondition(String(source));
  return condition.test ? condition.test(toText(names.get("previous"))) : isTruthy(valueOf(condition, names));
}
