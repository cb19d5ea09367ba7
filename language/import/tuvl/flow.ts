/** One workflow while it is being translated. */
import type { Mock } from "../../documents/tests.ts";
import { asList, type Json, type JsonObject } from "../../json.ts";
import { isReservedName } from "../../names.ts";
import { NAME_PATTERN } from "../../schema/roles.ts";
import { END, failuresOf } from "../../steps/definition.ts";
import { definitionOf, type StepKind } from "../../steps/registry.ts";
import { freeName } from "../../suggest.ts";
import type { Field, Place } from "../field.ts";
import type { Translation } from "../translation.ts";
import type { Catalog } from "./catalog.ts";
import { Expressions } from "./expression.ts";
import { CONNECTIONS } from "./resources.ts";
import type { ObjectSchema } from "./types.ts";

export type Routes = Record<string, string | string[]>;

export interface Step {
  id: string;
  kind: StepKind;
  description?: string;
  output_key?: string;
  output_map?: Record<string, string>;
  /** Absent for a tool, and for a Response. */
  routes?: Routes;
  [setting: string]: unknown;
}

/** A step but for the keys that it has from its source. */
export type Body = Partial<Step> & Pick<Step, "kind">;

/** A step whose result is in tuvl's context: under `key`, or else merged into it. */
export interface Layer {
  id: string;
  key?: string;
}

export interface ToolEntry {
  ref?: string;
  parameters?: Partial<ObjectSchema>;
  writes_context?: boolean;
  approval?: { when?: string; editable: false };
  [setting: string]: unknown;
}

/** Turns what a test says a source step gives into mocks of the steps that it became. */
export type Mocker = (outputs: JsonObject, signal: string) => Record<string, Mock>;

/** The signals with which tuvl reports that a step gave no result. */
const FAILURES =
  /^(?:error|timeout|parse_error|max_iterations|budget_exceeded|aborted|guardrail_violation|conflict|too_large|http_\d+)$/;

export function isFailure(signal: string): boolean {
  return FAILURES.test(signal);
}

export function chosenIn(routes: Routes = {}): string[] {
  return Object.keys(routes).filter((signal) => !isFailure(signal));
}

/** The name here for a key of tuvl's context. */
export function nameFor(key: string): string {
  const isFree =
    NAME_PATTERN.test(key) && !isReservedName(key) && !/^(?:empty|blank|nil|null|true|false)$/.test(key);
  return isFree ? key : `${key.replaceAll(/\W|^(?=\d)/g, "_")}_value`;
}

export function namesFor(keys: string[]): Record<string, string> | undefined {
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, nameFor(key)])) : undefined;
}

export class Flow {
  readonly name: string;
  readonly catalog: Catalog;
  readonly translation: Translation;
  readonly expressions: Expressions;
  readonly steps: Step[] = [];
  input: ObjectSchema | undefined;
  /** The only tables that it may use, if the source lists any. */
  tables: string[] = [];
  /** Whether the workflow is written disabled, for a restriction that it would otherwise lose. */
  isHeld = false;
  /** Where routes to a source step lead, if something has to run before it. */
  readonly entries = new Map<string, string>();
  /** Steps whose fields tuvl merges into its context, each with its prompt or its code. */
  readonly merging = new Map<Step, string>();
  /** Other steps whose result may lack a field of their `output_map`. */
  readonly partial = new Set<Step>();
  /** The context's key for a step's whole result. */
  readonly keys = new Map<Step, string>();
  /** Steps that are completed once it is known what the context holds when they run, oldest first. */
  readonly needingContext = new Map<Step, (layers: Layer[], args?: Map<string, string>) => void>();
  readonly tools: { agent: Step; entry: ToolEntry; place: Place }[] = [];
  readonly mockers = new Map<string, Mocker>();
  /** The groups that must decide its approvals. */
  readonly approvers: Field[] = [];
  /** The ids of the branches of v2's `parallel` agents. */
  readonly branches = new Set<string>();
  readonly supervisors: Field[] = [];
  /** The Response for each of v2's named ends. */
  readonly ends = new Map<string, Step>();
  private readonly places = new Map<Step, Place>();
  /** Each step that runs before a source step, with its next, which is not to be led back to the entry. */
  private readonly preceding = new Map<Step, string>();
  private readonly ids: Set<string>;
  /** Shared by the project's workflows: each connection's name, by its settings. */
  private readonly connections: Map<string, string>;

  constructor(
    name: string,
    catalog: Catalog,
    ids: string[],
    isV2: boolean,
    connections: Map<string, string>,
  ) {
    this.name = name;
    this.catalog = catalog;
    this.translation = catalog.translation;
    this.expressions = new Expressions(catalog.translation, isV2);
    this.ids = new Set(ids);
    this.connections = connections;
  }

  freeId(wanted: string): string {
    const id = freeName(wanted, this.ids);
    this.ids.add(id);
    return id;
  }

  placeOf(step: Step): Place {
    return this.places.get(step) as Place;
  }

  add(step: Step, place: Place, at = this.steps.length): Step {
    this.steps.splice(at, 0, step);
    this.places.set(step, place);
    return step;
  }

  /** Gives the step's whole result a key of the context. */
  keep(step: Step, key: string): void {
    this.keys.set(step, key);
    step.output_key = nameFor(key);
  }

  /** A new step beside one of the source's, which fails by the same route. */
  beside(step: Step, suffix: string, body: Body, offset = 1): Step {
    const mayFail =
      step.routes?.error !== undefined &&
      (body.kind !== "Template" || suffix === "result") &&
      body.kind !== "Response";
    const routes = body.routes && { ...(mayFail && { error: step.routes?.error }), ...body.routes };
    const added = { id: this.freeId(`${step.id}_${suffix}`), ...body, routes: routes as Routes | undefined };
    return this.add(added, this.placeOf(step), this.steps.indexOf(step) + offset);
  }

  /** Puts a step on the way to each place where this one's result goes. `make` is given that place. */
  follow(
    step: Step,
    suffix: string,
    make: (next: string | string[]) => Body,
    signals = chosenIn(step.routes),
  ): Step[] {
    const { routes = {} } = step;
    return Array.from(
      Map.groupBy(signals, (signal) => routes[signal] ?? END),
      ([next, leading], index) => {
        const follower = this.beside(step, suffix, make(next), index + 1);
        for (const signal of leading) routes[signal] = follower.id;
        return follower;
      },
    );
  }

  /** A step that ends the run as failed, where tuvl would stop for want of a route. */
  failing(step: Step, suffix: string, response: Json): string {
    return this.beside(step, suffix, { kind: "Response", response, status: "failed" }).id;
  }

  /** Tells apart failures that tuvl has signals for. `tests` gives a condition for each such signal. */
  sortFailures(step: Step, tests: Record<string, string>): void {
    const { routes = {} } = step;
    const signals = Object.keys(tests).filter((signal) => signal in routes);
    if (signals.length === 0) return;
    const named = (signal: string): string => `is_${signal}`;
    const router = this.beside(step, "failure", {
      kind: "Router",
      cases: signals.map((signal) => caseOf(tests[signal] ?? "", named(signal))),
    });
    router.routes = {
      ...Object.fromEntries(signals.map((signal) => [named(signal), routes[signal] ?? END])),
      default: routes.error ?? this.failing(router, "unhandled", "{{ error.message }}"),
    };
    for (const signal of signals) delete routes[signal];
    routes.error = router.id;
  }

  /** What cannot be done here fails when it is reached, since leaving out a part could widen what it does. */
  unsupported(place: Place, what: string): Body {
    this.translation.note(
      "todo",
      place,
      `${what} has no counterpart here. The step fails until you rewrite it.`,
    );
    const code = `throw new Error(${JSON.stringify(`${what} was not imported.`)});`;
    return { kind: "Functional", script: { language: "javascript", code } };
  }

  /** For a restriction that cannot be kept, in a workflow that is otherwise whole. */
  hold(place: Place, loss: string, advice: string): void {
    this.isHeld = true;
    this.translation.note(
      "todo",
      place,
      `${loss}, so \`${this.name}\` is disabled. ${advice}, then remove its \`enabled: false\`.`,
    );
  }

  /** The name of a connection with these settings, which is added if the project lacks it. */
  connection(wanted: string, spec: object): string {
    const settings = JSON.stringify(spec);
    const known = this.connections.get(settings);
    if (known !== undefined) return known;
    const name = freeName(wanted, new Set(this.connections.values()));
    this.connections.set(settings, name);
    this.translation.add(CONNECTIONS, { kind: "Connection", metadata: { name }, spec });
    return name;
  }

  /** Leads routes to the steps' entries, and drops those of failures that a step cannot tell from `error`. */
  settleRoutes(): void {
    for (const step of this.steps) {
      const { routes = {} } = step;
      const possible = failuresOf(definitionOf(step.kind));
      for (const [signal, target] of Object.entries(routes)) {
        if (isFailure(signal) && !possible.includes(signal)) {
          delete routes[signal];
          if (target !== routes.error)
            this.translation.note(
              "changed",
              this.placeOf(step),
              `\`${step.id}\` never signals \`${signal}\`. Such a failure is an \`error\`.`,
            );
        } else if (this.preceding.get(step) !== target) {
          const targets = asList(target).map((id) => this.entries.get(id) ?? id);
          routes[signal] = Array.isArray(target) ? targets : (targets[0] ?? END);
        }
      }
    }
  }

  /** Puts a step before one of the source's, and before any that was put there already. `make` is given the next. */
  precede(step: Step, suffix: string, make: (next: string) => Body): Step {
    const next = this.entries.get(step.id) ?? step.id;
    const offset = this.steps.findIndex(({ id }) => id === next) - this.steps.indexOf(step);
    const added = this.beside(step, suffix, make(next), offset);
    this.entries.set(step.id, added.id);
    this.preceding.set(added, next);
    return added;
  }
}

export function caseOf(when: string, signal: string): object {
  // oxlint-disable-next-line unicorn/no-thenable -- a key of the language, and never a function
  return { when, then: signal };
}
