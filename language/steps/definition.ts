import * as z from "zod";
import type { TableSpec } from "../documents/model-definition.ts";
import { type Json, valueAt } from "../json.ts";
import type { Finding } from "../problems.ts";
import type { PlacedRead } from "../schema/check-uses.ts";
import { oneOrMore, seconds, stepId, withRole, writtenName } from "../schema/roles.ts";
import type { ValueType } from "../schema/types.ts";
import type { Path } from "../yaml/tree.ts";
import type { JsonSchema } from "../schema/json-schema.ts";

export const END = "END";
export const STEP_LIMITS = ["max_iterations", "budget_exceeded", "aborted"] as const;
export type FailureSignal = "timeout" | "parse_error" | (typeof STEP_LIMITS)[number];
export const RETRY_CAUSES = ["parse_error", "timeout", "rate_limit", "server_error"] as const;

const commonFields = {
  title: z.string().optional().describe("A label for the graph."),
  description: z.string().optional().describe("What the step is for."),
  group: z.string().optional().describe("A label that related steps share. It changes nothing in a run."),
  routes: z
    .record(withRole("signal", z.string()), oneOrMore(withRole("route-target", z.string())))
    .optional()
    .describe("For each signal, where to go: a step, a list of steps that run in parallel, or `END`."),
  output_key: writtenName.optional().describe("A second name for the step's result."),
  output_map: z
    .record(z.string(), writtenName)
    .optional()
    .describe(
      "Gives names to fields of the result, as `field: name`. A field that is absent writes nothing.",
    ),
  max_visits: z
    .int()
    .min(1)
    .optional()
    .describe("Past this many visits the step signals `exhausted` and does not run."),
  effect: z
    .enum(["read", "write"])
    .optional()
    .describe("Whether the step changes an outside system, where the inferred answer is wrong."),
  idempotent: z
    .boolean()
    .optional()
    .describe("Repeating this write is harmless, so it may be retried unasked."),
};

/** For a block that calls out. */
export const callFields = {
  timeout: seconds.optional().describe("Seconds that each attempt may take."),
  retry: z
    .strictObject({
      attempts: z
        .int()
        .min(1)
        .max(100)
        .optional()
        .describe("Attempts in all, the first included. The default is 3."),
      on: z.array(z.enum(RETRY_CAUSES)).optional().describe("The causes to retry. The default is all four."),
      backoff: z
        .number()
        .min(0)
        .max(3600)
        .optional()
        .describe("The wait after attempt n is this to the power of n, in seconds. The default is 2."),
    })
    .optional()
    .describe("Tries again after a failure that may pass."),
};

export type Retry = NonNullable<z.infer<typeof callFields.retry>>;

export const anyStepSchema = z.strictObject({ id: stepId, kind: z.string().optional(), ...commonFields });
export type CommonStep = z.infer<typeof anyStepSchema>;

export function stepSchema<Kind extends z.ZodType, Block extends z.ZodRawShape>(
  kind: Kind,
  block: Block,
): z.ZodObject<{ id: typeof stepId; kind: Kind } & Block & typeof commonFields, z.core.$strict> {
  return z.strictObject({
    id: stepId.describe("The step's name in routes, tests and `steps.<id>`."),
    kind: kind.describe("What the step does."),
    ...block,
    ...commonFields,
  }) as never;
}

export interface Signals {
  /** Each must be routed, but for `default`, which may run on to the next step. */
  declared: string[];
  /** A value chooses among the routes as written. `values` are all that it can be, if they are known. */
  open?: { values?: string[] };
}

export interface WrittenName {
  name: string;
  /** The part of the result that the name stands for. */
  from: Path;
  /** Where the step declares it. */
  at: Path;
  /** Where the result lacks that part, the name is left as it was, and not made null. */
  isOptional?: boolean;
}

/** The names that a result writes, with their values. */
export function namedValues(names: WrittenName[], result: Json): [string, Json][] {
  return names.flatMap(({ name, from, isOptional }): [string, Json][] => {
    const value = valueAt(result, from);
    return value === undefined && isOptional ? [] : [[name, value ?? null]];
  });
}

/** What the checker knows of the names at a step, for working out its result's type. */
export interface TypeContext {
  ofTemplate(template: Json): ValueType;
  /** What each step that leads here passes on. */
  branches(): Record<string, ValueType>;
  /** The output of the workflow of that name, or of the step's own inline steps. */
  ofOutput(workflow: string | undefined): ValueType;
  /** The `ModelDefinition` of that name. */
  table(model: string): TableSpec | undefined;
}

/** A step that an agent may call. */
export interface ToolUse {
  ref: string;
  /** The tool's entry in the agent. */
  at: Path;
  description?: string;
  parameters?: JsonSchema;
  writesContext: boolean;
}

/** One kind of step. The editor's features, the JSON Schema and the reference all derive from this. */
export interface StepDefinition<Step extends CommonStep = CommonStep> {
  schema: z.ZodType<Step>;
  help: string;
  /** A codicon's name. */
  icon: string;
  /** The keys that hold the step's settings. */
  blocks: string[];
  /** The lines that follow `id` and `kind` in a new step, in snippet syntax. */
  snippet: string[];
  /** The failures, besides `error`, that can have a route of their own. */
  failures?: FailureSignal[];
  /** The next step gets this one's `previous`, not its result. */
  passesPrevious?: boolean;
  /** The result is the run's output, and the path ends. */
  responds?: boolean;
  /** Ending a path here adds to the run's output only if no other path did. */
  onlyChooses?: boolean;
  /** It is never run, and routes pass over it. */
  isRemark?: boolean;
  /** It steers the run, so it makes no sense as an agent's tool. */
  notATool?: boolean;
  /** Where its inline steps are, and the names that they get besides those around the step. */
  body?: { at: [block: string, key: string]; names: string[] };
  tools?(step: Step): ToolUse[];
  /** The arguments that it reads as a tool, other than through its templates. Undefined if they cannot be known. */
  arguments?(step: Step): string[] | undefined;
  /** The names that it reads, other than through its templates. */
  reads?(step: Step): PlacedRead[];
  /** The mappings that use the `default` model without naming it. */
  defaultModelAt?(step: Step): Path[];
  /** Just `default` if absent. */
  signals?(step: Step): Signals;
  /** Whether it may change an outside system. The editor then asks before a run. */
  writesOutside?(step: Step): boolean;
  /** Whether it changes the project's own data. That is no side effect, but its order among tool calls matters. */
  changesStore?(step: Step): boolean;
  names?(step: Step): WrittenName[];
  resultType(step: Step, context: TypeContext): ValueType;
  summary(step: Step): string;
  check?(step: Step): Finding[];
}

export function failuresOf(definition: Pick<StepDefinition, "failures"> | undefined): string[] {
  return ["error", ...(definition?.failures ?? [])];
}

/** The routes' keys that a value can choose: all but `default`, `exhausted` and the failures. */
export function chosenSignals(step: CommonStep, definition: Pick<StepDefinition, "failures">): string[] {
  const reserved = [...failuresOf(definition), "default", ...(step.max_visits ? ["exhausted"] : [])];
  return Object.keys(step.routes ?? {}).filter((name) => !reserved.includes(name));
}
