import { UserError } from "../../language/problems.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { modelsNamed } from "../../language/project/resources.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { quoteAll } from "../../language/suggest.ts";

/** `choice` is `NEW`, which replaces `default` or the only model, or `OLD=NEW`. */
export function withModel(snapshot: Snapshot, choice: string, tests: Document, project: Project): Snapshot {
  const used = [...new Set([snapshot, ...snapshot.callees].flatMap(({ models }) => Object.keys(models)))];
  const [, old = used.length === 1 ? (used[0] as string) : "default", name = ""] =
    /^(?:([^=]*)=)?(.*)$/s.exec(choice) ?? [];
  if (used.length === 0)
    throw new UserError(`"${snapshot.name}" uses no model, so there is none to replace.`);
  if (!used.includes(old))
    throw new UserError(
      `"${snapshot.name}" uses no model named "${old}". Write --model OLD=${name}, where OLD is one of ${quoteAll(used)}.`,
    );
  const chosen = modelsNamed([name], tests, project)[name] as Snapshot["models"][string];
  // A fallback's answers would be counted as this model's.
  const { fallback: _fallback, ...spec } = chosen.spec;
  const swapped = (one: Snapshot): Snapshot =>
    Object.hasOwn(one.models, old) ? { ...one, models: { ...one.models, [old]: { ...chosen, spec } } } : one;
  return { ...swapped(snapshot), callees: snapshot.callees.map(swapped) };
}
