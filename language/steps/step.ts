import type * as z from "zod";
import { asList, isObject, type Json, type JsonObject, valueAt } from "../json.ts";
import { isReservedName } from "../names.ts";
import type { Finding } from "../problems.ts";
import { derived } from "../remembered.ts";
import { checkUses, type PlacedRead, readsIn } from "../schema/check-uses.ts";
import { validate } from "../schema/validate.ts";
import { type Use, usesIn } from "../schema/walk.ts";
import { didYouMean } from "../suggest.ts";
import { variablesIn } from "../variables.ts";
import {
  anyStepSchema,
  type CommonStep,
  END,
  type Signals,
  type StepDefinition,
  type ToolUse,
  type WrittenName,
} from "./definition.ts";
import { definitionOf, kindOf, STEP_KINDS, type StepKind } from "./registry.ts";
import { checkSignals } from "./signals.ts";
import type { Path } from "../yaml/tree.ts";

/** All that can be known of a step without its neighbours. It is kept for as long as its text is unchanged. */
export interface Step {
  /** Empty if it has none. */
  id: string;
  kind?: StepKind;
  value: JsonObject;
  /** Present when the step fits its schema. */
  typed?: { data: CommonStep; definition: StepDefinition };
  signals: Signals;
  /** As written, by signal. */
  routes: Map<string, string[]>;
  names: WrittenName[];
  tools: ToolUse[];
  /** The mappings that use the `default` model without naming it. */
  defaultModelAt: Path[];
  /** Its inline steps, as the `spec` of a workflow of their own. */
  body?: { at: Path; names: string[]; spec: { steps: Json[] } };
  /** The steps that it, or an agent among its inline steps, names as tools. */
  toolIds: string[];
  uses: Use[];
  reads: PlacedRead[];
  findings: Finding[];
}

export function schemaOfStep(value: Json | undefined): z.ZodType {
  const kind = kindOf(value);
  return kind ? definitionOf(kind).schema : anyStepSchema;
}

function unknownKind(step: JsonObject): Finding {
  const kinds = `The kinds are ${STEP_KINDS.join(", ")}.`;
  const fitting = STEP_KINDS.filter((kind) => definitionOf(kind).blocks.some((block) => block in step));
  if (typeof step.kind === "string") {
    const advice = fitting.length > 0 ? `With these settings, it can be ${fitting.join(" or ")}.` : kinds;
    return {
      code: "invalid-value",
      path: ["kind"],
      ...didYouMean(`No step is of kind "${step.kind}".`, step.kind, STEP_KINDS, advice),
    };
  }
  const [likely] = fitting;
  if (!likely || "kind" in step)
    return { code: "missing-key", path: [], message: `The step has no kind. ${kinds}` };
  const addition = { title: `Add "kind: ${likely}"`, path: [], keys: ["kind"], value: likely };
  return { code: "missing-key", path: [], message: `The step has no kind. Add "kind: ${likely}".`, addition };
}

function writtenRoutes({ routes }: JsonObject): Map<string, string[]> {
  const entries = Object.entries(isObject(routes) ? routes : {});
  return new Map(
    entries.map(([signal, to]) => [signal, asList(to).filter((target) => typeof target === "string")]),
  );
}

function isRequest([block]: Use["path"]): boolean {
  return block === "http" || block === "mcp";
}

function checkOwnNames(step: Step): Finding[] {
  const findings: Finding[] = [];
  if (step.id === END)
    findings.push({
      code: "reserved-name",
      path: ["id"],
      message: "END ends a path, so no step can have that id.",
    });
  const seen = new Set<string>();
  for (const { name, at } of step.names) {
    if (isReservedName(name)) {
      findings.push({
        code: "reserved-name",
        path: at,
        message: `"${name}" is a built-in name. Choose another.`,
      });
    } else if (seen.has(name))
      findings.push({ code: "duplicate-name", path: at, message: `This step already writes "${name}".` });
    seen.add(name);
  }
  for (const { role, text, path } of step.uses) {
    // A prompt may well speak of `${…}`; a request that holds one expects it to expand.
    for (const within of role === "template" && isRequest(path) ? variablesIn(text) : []) {
      // Those are templates in the wrong braces, and are reported as such.
      if (within.name === "input" || within.name === "previous") continue;
      const message = `\${${within.name}} is sent as it stands. Variables expand only in a Connection: put it there.`;
      findings.push({ code: "unexpanded-variable", path, within, message });
    }
  }
  return findings;
}

function bodyOf(value: JsonObject, kind: StepKind | undefined): Step["body"] {
  const body = kind && definitionOf(kind).body;
  const steps = body && valueAt(value, body.at);
  return body && Array.isArray(steps) ? { ...body, spec: { steps } } : undefined;
}

const readMapping = derived((value: JsonObject): Step => {
  const kind = kindOf(value);
  const schema = schemaOfStep(value);
  const uses = usesIn(schema, value);
  const findings = kind ? validate(schema, value) : [unknownKind(value)];
  const body = bodyOf(value, kind);
  const step: Step = {
    id: typeof value.id === "string" ? value.id : "",
    kind,
    value,
    signals: { declared: [], open: {} },
    routes: writtenRoutes(value),
    names: uses
      .filter(({ role }) => role === "written-name")
      .map(({ text, path }) => ({ name: text, from: [], at: path })),
    tools: [],
    defaultModelAt: [],
    body,
    toolIds: [
      ...uses.filter(({ role }) => role === "tool-reference").map(({ text }) => text),
      ...(body?.spec.steps.flatMap((inner) => readStep(inner).toolIds) ?? []),
    ],
    uses,
    reads: readsIn(uses),
    findings,
  };
  if (kind && findings.length === 0) {
    const data = value as CommonStep;
    const definition = definitionOf(kind);
    const ownFindings = definition.check?.(data) ?? [];
    step.typed = { data, definition };
    step.signals = definition.signals?.(data) ?? { declared: ["default"] };
    step.defaultModelAt = definition.defaultModelAt?.(data) ?? [];
    step.tools = definition.tools?.(data) ?? [];
    step.reads.push(...(definition.reads?.(data) ?? []));
    step.names = definition.names?.(data) ?? [];
    if (data.output_key !== undefined)
      step.names.push({ name: data.output_key, from: [], at: ["output_key"] });
    for (const [field, name] of Object.entries(data.output_map ?? {}))
      step.names.push({ name, from: field.split("."), at: ["output_map", field], isOptional: true });
    findings.push(...ownFindings);
    if (!ownFindings.some(({ code }) => code === "missing-key"))
      findings.push(...checkSignals(data, definition, step.signals));
  }
  findings.push(...checkUses(uses), ...checkOwnNames(step));
  return step;
});

export function readStep(value: Json): Step {
  if (isObject(value)) return readMapping(value);
  const message = 'A step is a mapping with "id", "kind" and its settings.';
  return { ...readMapping({}), findings: [{ code: "invalid-value", path: [], message }] };
}

/** Whether the step changes an outside system. */
export function isWrite({ typed }: Step): boolean {
  if (typed?.data.effect) return typed.data.effect === "write";
  return typed?.definition.writesOutside?.(typed.data) ?? false;
}
