/**
 * tuvl's context is one map, in which a missing key reads as null. Here a name is declared by the step that writes
 * it, and guarded where it may be unset. This works out both from the finished graph.
 */
import { asList, isObject, own } from "../../json.ts";
import { resultName } from "../../names.ts";
import { freeName } from "../../suggest.ts";
import { MARKED_READ } from "./expression.ts";
import { type Flow, isFailure, type Layer, nameFor, namesFor, type Step } from "./flow.ts";

const ENGINE_KEYS: Record<string, string> = { _user_id: "user.id", _instance_id: "run.id" };
const ERROR_KEYS: Record<string, string> = { _last_error: "error.message", _last_error_type: "error.code" };

/** What has been written when a step starts: on every path to it, and on some. */
interface Written {
  always: Set<string>;
  sometimes: Set<string>;
}

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapTexts(inner, change)]))
    : value;
}

function rootOf(path: string): string {
  return /^[^.[]*/.exec(path)?.[0] ?? "";
}

function keysRead(step: Step): string[] {
  return [
    ...new Set(Array.from(JSON.stringify(step).matchAll(MARKED_READ), (found) => rootOf(found[1] ?? ""))),
  ];
}

class Names {
  private readonly flow: Flow;
  private readonly start: Step | undefined;
  private readonly byId: Map<string, Step>;
  private readonly reads: Map<Step, string[]>;
  private readonly before = new Map<Step, Step[]>();
  private readonly written = new Map<Step, Written>();
  /** For each tool: the parameter that gives each key. */
  private readonly arguments = new Map<Step, Map<string, string>>();

  constructor(flow: Flow, start: string) {
    this.flow = flow;
    this.byId = new Map(flow.steps.map((step) => [step.id, step]));
    this.start = this.byId.get(start);
    this.reads = new Map(flow.steps.map((step) => [step, keysRead(step)]));
    for (const step of flow.steps)
      for (const [, next] of this.after(step))
        this.before.set(next, [...(this.before.get(next) ?? []), step]);
  }

  private toolsOf(agent: Step, sharingOnly = false): Step[] {
    return this.flow.tools
      .filter((tool) => tool.agent === agent && (!sharingOnly || tool.entry.writes_context))
      .flatMap(({ entry }) => this.byId.get(entry.ref ?? "") ?? []);
  }

  private after(step: Step): [signal: string, next: Step][] {
    return Object.entries(step.routes ?? {}).flatMap(([signal, targets]) =>
      asList(targets).flatMap((id): [string, Step][] =>
        asList(this.byId.get(id)).map((next) => [signal, next]),
      ),
    );
  }

  private namesOf(step: Step): string[] {
    return [...asList(step.output_key), ...Object.values(step.output_map ?? {})];
  }

  private get declared(): Set<string> {
    return new Set([
      ...Object.keys(this.flow.input?.properties ?? {}),
      ...this.flow.steps.flatMap((step) => this.namesOf(step)),
    ]);
  }

  /** A merging step gives the keys that later steps read, unless they have another source and it is not meant to. */
  declareMerged(): void {
    const { declared, flow } = this;
    for (const [step, text] of flow.merging) {
      const callers = flow.tools
        .filter(({ entry }) => entry.ref === step.id && entry.writes_context)
        .map(({ agent }) => agent);
      const later = new Set(
        [step, ...callers]
          .flatMap((one) => this.after(one))
          .filter(([signal]) => !isFailure(signal))
          .map(([, next]) => next),
      );
      for (const one of later)
        for (const next of [...this.after(one).map(([, to]) => to), ...this.toolsOf(one)]) later.add(next);
      const readFirst = new Set(
        [step, ...this.earlierThan(step)]
          .filter((one) => !later.has(one))
          .flatMap((one) => this.reads.get(one) ?? []),
      );
      const own = new Set(this.namesOf(step));
      const wanted = [...new Set([...later].flatMap((one) => this.reads.get(one) ?? []))].filter(
        (key) => !key.startsWith("_") && key !== "args" && !own.has(nameFor(key)),
      );
      const isQuoted = (key: string): boolean => text.includes(`"${key}"`) || text.includes(`'${key}'`);
      const hasSource = (key: string): boolean =>
        declared.has(nameFor(key)) || (!flow.input && readFirst.has(key));
      // A prompt that spells out its fields gives no others, where those could just as well be the input's.
      const mayGive = (key: string): boolean =>
        !wanted.some(isQuoted) ||
        (text.includes(key) && (flow.input !== undefined || step.kind === "Functional"));
      const keys = wanted.filter((key) => isQuoted(key) || (!hasSource(key) && mayGive(key)));
      const map = { ...namesFor(keys), ...step.output_map };
      step.output_map = Object.keys(map).length > 0 ? map : undefined;
    }
  }

  /** The steps that can run before this one, each after those that lead to it. */
  private earlierThan(step: Step): Step[] {
    const [seen, order] = [new Set<Step>(), [] as Step[]];
    const visit = (one: Step): void => {
      for (const earlier of this.before.get(one) ?? []) {
        if (seen.has(earlier)) continue;
        seen.add(earlier);
        if (earlier !== step) visit(earlier);
        if (earlier !== step) order.push(earlier, ...this.toolsOf(earlier, true));
      }
    };
    visit(step);
    return seen.has(step) ? [step, ...order] : order;
  }

  traceWrites(): void {
    if (!this.start) return;
    this.written.set(this.start, { always: new Set(), sometimes: new Set() });
    const pending = new Set([this.start]);
    for (const step of pending) {
      pending.delete(step);
      const { always, sometimes } = this.written.get(step) as Written;
      // A field of `output_map` may be absent, and a tool may not be called.
      const sure = [
        resultName(step.id),
        ...asList(step.output_key),
        ...(this.flow.merging.has(step) || this.flow.partial.has(step) ? [] : this.namesOf(step)),
      ];
      const possible = [step, ...this.toolsOf(step, true)].flatMap((one) => [
        resultName(one.id),
        ...this.namesOf(one),
      ]);
      const edges = [...this.after(step), ...this.toolsOf(step).map((tool): [string, Step] => ["", tool])];
      for (const [signal, next] of edges) {
        const [added, offered] =
          signal === "" ? [[], []] : isFailure(signal) ? [["error"], ["error"]] : [sure, possible];
        const known = this.written.get(next);
        const arriving = new Set([...always, ...added]);
        const merged = {
          always: known ? new Set([...known.always].filter((name) => arriving.has(name))) : arriving,
          sometimes: new Set([...(known?.sometimes ?? []), ...sometimes, ...offered]),
        };
        if (known?.always.size === merged.always.size && known.sometimes.size === merged.sometimes.size)
          continue;
        this.written.set(next, merged);
        pending.add(next);
      }
    }
  }

  /** Here an argument may not hide a name of the workflow, so such a parameter is renamed. */
  settleArguments(): void {
    const { declared, flow } = this;
    for (const { entry, place } of flow.tools) {
      const tool = this.byId.get(entry.ref ?? "");
      if (!tool) continue;
      const derived = (this.reads.get(tool) ?? []).filter(
        (key) => !declared.has(nameFor(key)) && !key.startsWith("_"),
      );
      const {
        properties = {},
        required,
        ...rest
      } = entry.parameters ?? {
        properties: Object.fromEntries(derived.map((key) => [key, { type: "string" }])),
      };
      const renamed = new Map(
        Object.keys(properties).map((key) => [
          key,
          declared.has(key) ? freeName(`${key}_arg`, declared) : key,
        ]),
      );
      for (const [key, name] of renamed) {
        if (key === name) continue;
        flow.translation.note(
          "changed",
          place,
          `The parameter \`${key}\` of \`${tool.id}\` is now \`${name}\`, since the workflow has a \`${key}\` too.`,
        );
        if (entry.approval?.when !== undefined)
          entry.approval.when = entry.approval.when.replaceAll(
            new RegExp(`(?<=\uE000args\\.)${key}\\b`, "g"),
            name,
          );
      }
      entry.parameters = {
        ...rest,
        properties: Object.fromEntries(
          Object.entries(properties).map(([key, schema]) => [renamed.get(key) ?? key, schema]),
        ),
        required: required?.map((key) => renamed.get(key) ?? key),
      };
      this.arguments.set(tool, new Map([...(this.arguments.get(tool) ?? []), ...renamed]));
    }
  }

  giveContext(): void {
    for (const [step, complete] of this.flow.needingContext) {
      const caller = this.flow.tools.find(({ entry }) => entry.ref === step.id)?.agent;
      const layers = this.earlierThan(caller ?? step)
        .filter(({ id }) => this.written.get(step)?.sometimes.has(resultName(id)))
        .filter((one) => this.flow.keys.has(one) || one.output_map || this.flow.merging.has(one))
        .map(
          (one): Layer => ({
            id: one.id,
            key: this.flow.merging.has(one) || one.output_map ? undefined : this.flow.keys.get(one),
          }),
        );
      complete(layers, this.arguments.get(step));
    }
  }

  /** A record that was just created has all its fields. */
  private isRecordField(name: string, fields: string): boolean {
    const writers = this.flow.steps.filter((step) => this.namesOf(step).includes(name));
    return (
      /^\.\w+$/.test(fields) &&
      writers.every(({ record }) => isObject(record) && record.operation === "create")
    );
  }

  /** The Liquid for a read, and whether it is sure to have a value. */
  private resolve(path: string, step: Step, declared: Set<string>): [string, boolean] {
    const key = rootOf(path);
    const [fields, name] = [path.slice(key.length), nameFor(key)];
    const { always, sometimes } = this.written.get(step) ?? { always: new Set(), sometimes: new Set() };
    const { input } = this.flow;
    const argument = this.arguments.get(step)?.get(key);
    if (argument !== undefined) return [`args.${argument}${fields}`, false];
    if ((key === "args" || key === "steps") && fields !== "")
      return [path, key === "steps" && always.has(path)];
    const [engine, error] = [own(ENGINE_KEYS, key), own(ERROR_KEYS, key)];
    if (engine) return [engine, true];
    if (error) return sometimes.has("error") ? [error, always.has("error")] : ["nil", true];
    if (sometimes.has(name))
      return [name + fields, always.has(name) && (fields === "" || this.isRecordField(name, fields))];
    if (!key.startsWith("_") && (!input || Object.hasOwn(input.properties, key))) {
      const isPlain = name === key && (input !== undefined || !declared.has(name));
      return [isPlain ? path : `input.${path}`, fields === "" && input?.required?.includes(key) === true];
    }
    if (this.written.has(step))
      this.flow.translation.note(
        "changed",
        this.flow.placeOf(step),
        `Nothing gives \`${key}\` on the way to \`${step.id}\`, so it is written as nil.`,
      );
    return ["nil", true];
  }

  resolveReads(): void {
    const { declared } = this;
    for (const step of this.flow.steps) {
      const resolved = (text: string): string =>
        text
          // The guards of `ordered`, which a required input does not need.
          .replaceAll(
            /\uE002\uE000([^\uE001]*)\uE001([^\uE003]*)\uE003/g,
            (_all, path: string, test: string) => {
              const [liquid, isSure] = this.resolve(path, step, declared);
              return isSure && Object.hasOwn(this.flow.input?.properties ?? {}, liquid) ? "" : liquid + test;
            },
          )
          .replaceAll(MARKED_READ, (all: string, path: string, at: number, whole: string) => {
            const [liquid, isSure] = this.resolve(path, step, declared);
            const isAlone =
              all === whole || (whole.endsWith("{{ ", at) && whole.startsWith(" }}", at + all.length));
            return isSure ? liquid : isAlone ? `${liquid} | optional` : `(${liquid} | optional)`;
          });
      Object.assign(step, mapTexts(step, resolved));
    }
  }
}

export function settleNames(flow: Flow, start: string): void {
  const names = new Names(flow, start);
  names.declareMerged();
  names.traceWrites();
  names.settleArguments();
  names.giveContext();
  names.resolveReads();
}
