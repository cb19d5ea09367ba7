import { isObject, type Json, type JsonObject, own, valueAt } from "../../language/json.ts";
import { isReservedName, resultName } from "../../language/names.ts";
import { CLOCK, ZONE } from "../../language/templates/engine.ts";
import type { Names } from "../../language/templates/render.ts";
import type { Run } from "./run.ts";
import { EDITED_NAMES, type Visit } from "./scheduler.ts";
import type { Scopes } from "./scope.ts";

/** What a workflow starts with. */
export function startingNames(
  { id, started, recording, snapshot }: Pick<Run, "id" | "started" | "recording"> & Partial<Run>,
  input: Json,
): Names {
  const pinned = (name: string, value: JsonObject): JsonObject =>
    (recording?.pin(id, name, value) ?? value) as JsonObject;
  const builtIn: Record<string, () => Json> = {
    [ZONE]: () => valueAt(snapshot?.spec, ["trigger", "timezone"]) ?? null,
    input: () => input,
    user: () => ({ id: started.user }),
    run: () => ({
      ...pinned("run", { id, session: started.session, started_at: new Date(started.at).toISOString() }),
      ...(started.scheduled_at && { scheduled_at: started.scheduled_at }),
      attachments: started.attachments ?? [],
    }),
    history: () =>
      (started.memory[""] ?? []).flatMap((turn) => [
        { role: "user", content: turn.input },
        { role: "assistant", content: turn.output },
      ]),
  };
  return {
    get: (name) =>
      name === CLOCK
        ? recording?.pin(id, "now", new Date().toISOString())
        : isReservedName(name) || name === ZONE
          ? own(builtIn, name)?.()
          : isObject(input)
            ? own(input, name)
            : undefined,
    step: () => undefined,
  };
}

export function withNames(outer: Names, values: JsonObject): Names {
  return {
    get: (name) => (Object.hasOwn(values, name) ? values[name] : outer.get(name)),
    step: (id) => outer.step(id),
  };
}

/** Unlike other names, edits can hold a step's result. */
export function withEdits(outer: Names, edits: JsonObject): Names {
  const prefix = resultName("");
  const results = Object.entries(edits).flatMap(([name, value]) =>
    name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
  );
  const steps = {
    ...(outer.get("steps") as JsonObject | undefined),
    ...Object.fromEntries(results),
  } as JsonObject;
  return { ...withNames(outer, { ...edits, steps }), step: (id) => own(steps, id) };
}

/** In a tool, the arguments are names too, where nothing has such a name already. */
export function withArguments(outer: Names, args: JsonObject): Names {
  const named = Object.entries(args).filter(([name]) => !isReservedName(name));
  return withNames(outer, { ...Object.fromEntries(named), args, previous: args });
}

/** What was written on the way to a visit, in front of the names around its list. */
export class VisitNames implements Names {
  private readonly visit: Visit;
  private readonly scopes: Scopes;
  private readonly around: Names;

  constructor(visit: Visit, scopes: Scopes, outer: Names) {
    this.visit = visit;
    this.scopes = scopes;
    this.around = outer;
  }

  private get outer(): Names {
    const edits = this.scopes.get(this.visit.scope, EDITED_NAMES);
    return edits === undefined ? this.around : withEdits(this.around, edits as JsonObject);
  }

  get(name: string): Json | undefined {
    if (name === "previous") return this.visit.previous;
    if (name !== "steps") {
      const written = this.scopes.get(this.visit.scope, name);
      return written === undefined ? this.outer.get(name) : written;
    }
    const prefix = resultName("");
    const results = this.scopes.names.flatMap((known): [string, Json][] => {
      const result = known.startsWith(prefix) ? this.scopes.get(this.visit.scope, known) : undefined;
      return result === undefined ? [] : [[known.slice(prefix.length), result]];
    });
    return { ...(this.outer.get(name) as JsonObject | undefined), ...Object.fromEntries(results) };
  }

  step(id: string): Json | undefined {
    const written = this.scopes.get(this.visit.scope, resultName(id));
    return written === undefined ? this.outer.step(id) : written;
  }
}
