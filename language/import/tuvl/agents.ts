/** What model steps have in common in all dialects: prose, retries, guardrails and the supervisor. */
import { isObject, type Json, type JsonObject, own, toText } from "../../json.ts";
import type { Mock } from "../../documents/tests.ts";
import { literally } from "../../templates/literally.ts";
import type { Field } from "../field.ts";
import { ARTIFACT } from "./catalog.ts";
import { type Body, caseOf, chosenIn, type Flow, isFailure, type Step } from "./flow.ts";
import { modelNamed, unlessEmpty } from "./resources.ts";

const RETRY_CAUSES: Record<string, string[]> = {
  error: ["rate_limit", "server_error"],
  transient: ["server_error"],
};

/** A template that is written out, or kept in an artifact. */
export function prose(flow: Flow, field: Field): string | undefined {
  const written = field.text();
  if (written === undefined) return undefined;
  return flow.expressions.text(
    field,
    (ARTIFACT.test(written) && flow.catalog.artifact(field)?.prose) || written,
  );
}

export function filesOf(flow: Flow, list: Field): string[] | undefined {
  return unlessEmpty(list.items().map((item) => flow.catalog.fileFor(item)));
}

export function retryOf(retry: Field, causes: string[], backoff: number): object | undefined {
  const [attempts = 1, waits = backoff] = [retry.at("attempts").number(), retry.at("backoff").number()];
  const on = [...new Set(causes.flatMap((cause) => own(RETRY_CAUSES, cause) ?? cause))];
  return attempts > 1 && on.length > 0 ? { attempts, on, backoff: waits } : undefined;
}

/** The mock of a step that gives `result`, unless the signal is a failure. */
export function mockOf(step: Step, result: Json | undefined, signal: string): Mock {
  if (!isFailure(signal)) return { result, signal: signal === "default" ? undefined : signal };
  const isOwn = signal in (step.routes ?? {}) && signal !== "error";
  return { error: isOwn ? (signal as Mock["error"]) : "node_error" };
}

function checksIn(flow: Flow, list: Field): Field[] {
  return list.items().flatMap((item) => {
    const spec = flow.catalog.artifact(item)?.spec;
    // Without its artifact, the item stands for a check that nothing passes.
    return spec?.at("type").text() === "guardrail" ? spec.at("checks").items() : (spec ?? item);
  });
}

function guardOf(flow: Flow, check: Field): object {
  const { translation } = flow;
  switch (check.at("check").text() ?? check.at("type").text()) {
    case "judge":
      return {
        criteria: literally(check.at("rubric").text() ?? ""),
        model: modelNamed(check.at("model"), translation),
      };
    case "regex_deny": {
      const patterns = check.at("patterns").texts();
      // Patterns here ignore letter case unless they say otherwise.
      return {
        deny: patterns.map((pattern) => (pattern.startsWith("(?i)") ? pattern.slice(4) : `(?-i)${pattern}`)),
      };
    }
    case "max_chars":
      return { max_length: check.at("limit").number() };
    case "pii_mask":
      return { pii: true, action: "mask" };
    case "llm_judge":
      if (check.at("on_judge_error").text() !== "violation")
        translation.note("changed", check, "A judge that gives no verdict now counts as a violation.");
      return {
        criteria: literally(check.at("criteria").text() ?? ""),
        model: modelNamed(check.at("model"), translation),
      };
    default:
      translation.note(
        "todo",
        check,
        "This guardrail is unknown, so it blocks everything until you rewrite it.",
      );
      return { deny: "^" };
  }
}

/** The steps that make these checks, in order. */
function guardSteps(flow: Flow, checks: Field[]): Body[] {
  const isSchema = (check: Field): boolean => check.at("check").text() === "json_schema";
  const guardrails = checks.filter((check) => !isSchema(check)).map((check) => guardOf(flow, check));
  return [
    ...checks
      .filter(isSchema)
      .map((check): Body => ({ kind: "Validator", validate: { schema: check.at("schema").take() } })),
    ...(guardrails.length > 0 ? [{ kind: "Guardrails" as const, guardrails }] : []),
  ];
}

export interface Guarded {
  /** The steps that pass on the agent's result, with the signals by which they do. */
  lasts: [Step, string[]][];
  /** Whether the result must get its names only after them. */
  isChecked: boolean;
}

/** Surrounds an agent with its guardrails. `given` is what its input guardrails look at. */
export function guard(flow: Flow, step: Step, guardrails: Field, given: Json): Guarded {
  const { routes = {} } = step;
  const agent = step.agent as JsonObject;
  const [input, output, tools] = ["input", "output", "tools"].map((key) =>
    checksIn(flow, guardrails.at(key)),
  ) as [Field[], Field[], Field[]];
  let violation = routes.guardrail_violation;
  delete routes.guardrail_violation;
  const onward = (body: Body, pass: string | string[]): Body => {
    violation ??= flow.failing(step, "blocked", `A guardrail stopped ${step.id}.`);
    return { ...body, routes: { pass, fail: violation } };
  };
  const masks = (check: Field): boolean => check.at("check").text() === "pii_mask";
  if ([...input, ...tools].some(masks)) {
    if (step.kind === "AutonomousAgent")
      agent.middleware = { ...(agent.middleware as JsonObject), mask_pii: true };
    else {
      flow.needingContext.delete(step);
      agent.context_injection = ["previous"];
      // The prompt's own placeholders read the context as it was.
      if (toText([agent.system ?? "", agent.prompt ?? ""]).includes("{{"))
        flow.hold(
          guardrails,
          `Personal data would not be masked in the placeholders of \`${step.id}\``,
          "Have its prompt read `previous` in their place",
        );
    }
  }
  if (!tools.every(masks))
    flow.hold(
      guardrails.at("tools"),
      "Tool results cannot be checked here, beyond masking personal data",
      "Make each such tool a workflow that ends in a Guardrails step",
    );
  if (!step.routes && input.length + output.length > 0) {
    flow.hold(
      guardrails,
      `Guardrails do not run around \`${step.id}\`, which is a tool`,
      "Move it into a workflow that has them, and make that the tool",
    );
    return { lasts: [], isChecked: false };
  }
  const before = guardSteps(flow, input);
  for (const body of before.toReversed()) flow.precede(step, "input_guard", (next) => onward(body, next));
  if (before.length > 0)
    flow.precede(step, "input", (next) => ({ kind: "Template", template: given, routes: { default: next } }));

  const after = guardSteps(flow, output);
  let lasts: Guarded["lasts"] = [[step, chosenIn(routes)]];
  for (const body of after) {
    lasts = lasts.flatMap(([last, signals]) =>
      flow
        .follow(last, "guard", (next) => onward(body, next), signals)
        .map((added): [Step, string[]] => [added, ["pass"]]),
    );
  }
  return { lasts, isChecked: after.length > 0 };
}

/** The steps that are to name an agent's result: itself, or ones after its guardrails, or ones that `read` it. */
export function namers(flow: Flow, step: Step, { lasts, isChecked }: Guarded, read?: Body): Step[] {
  const body = read ?? (isChecked ? { kind: "Template" as const, template: "{{ previous }}" } : undefined);
  if (!body) return [step];
  return lasts.flatMap(([last, signals]) =>
    flow.follow(last, "result", (next) => ({ ...body, routes: { default: next } }), signals),
  );
}

/** A tool loop answers in text here, where tuvl's may answer with any JSON. */
export const LENIENT_JSON: Body = {
  kind: "Functional",
  description: "Reads the answer as JSON, if it is.",
  script: { language: "javascript", code: "try { return JSON.parse(previous); } catch { return previous; }" },
};

export function answerText(value: Json | undefined): string | undefined {
  return value === undefined ? undefined : toText(value);
}

/** A workflow has one supervisor here, so the rules of all are joined. */
export function supervisorOf(flow: Flow): object | undefined {
  const { translation, catalog } = flow;
  const all = flow.supervisors.filter(({ exists }) => exists);
  const [first, second] = all;
  if (!first) return undefined;
  const loops = flow.steps.filter(({ kind }) => kind === "AutonomousAgent");
  if (loops.length > 1 && (second ?? first.path.includes("agents")))
    translation.note(
      "changed",
      first,
      "One supervisor watches all the workflow's tool loops, with the rules of each.",
    );
  const rules = all
    .flatMap((supervisor) => supervisor.at("rules").items())
    .flatMap((rule) => {
      const when = rule.at("when").text() ?? "";
      if (when === "effect_count") {
        rule.take();
        flow.hold(
          rule,
          "`effect_count` has no counterpart",
          "Bound its writes with `max_tool_calls` or `approval`",
        );
        return [];
      }
      const numbers = Object.fromEntries(["count", "gt", "gte"].map((key) => [key, rule.at(key).number()]));
      return {
        when,
        tool: rule.at("tool").text(),
        ...numbers,
        ...(rule.at("then").exists && caseOf(when, rule.at("then").text() ?? "")),
      };
    });
  first.at("watches").take();
  const judge = first.at("judge").exists ? catalog.artifact(first.at("judge"))?.spec : first;
  const lost = judge
    ? all
        .slice(1)
        .find((other) =>
          ["judge", "model"].some((key) => other.at(key).exists && other.at(key).peek !== first.at(key).peek),
        )
    : first;
  if (lost)
    flow.hold(
      lost,
      "This supervisor's judge is absent, or is a second one",
      "Write its criteria under `supervisor`",
    );
  const model = judge && modelNamed(judge.at("model"), translation);
  if (model && first.at("on_judge_error").text() !== "pause")
    translation.note("changed", first, "A judge that gives no verdict now pauses the run.");
  const criteria = judge?.at(judge === first ? "criteria" : "rubric");
  const file = [first.at("criteria_file"), criteria].find(
    (field) => field?.exists && (field.key === "criteria_file" || ARTIFACT.test(toText(field.peek))),
  );
  if (!model && rules.length === 0) return undefined;
  return {
    rules: unlessEmpty(rules),
    model,
    criteria: file && file === criteria ? undefined : criteria?.text(),
    criteria_file: file && catalog.fileFor(file),
    every_n_iterations: first.at("every_n_iterations").number(),
    on_violation: first.at("on_violation").text(),
    steer_message: first.at("steer_message").text(),
  };
}

export function objectOr(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}
