/** Where scripts read a step or a name. They are not parsed, so these places are likely rather than certain. */
import * as fs from "node:fs/promises";
import { join } from "node:path";
import type { Location } from "vscode-languageserver";
import { stepsById } from "../../language/graph/workflow.ts";
import { valueAt } from "../../language/json.ts";
import type { Span } from "../../language/problems.ts";
import { normalPath, readNamedFile } from "../../language/project/files.ts";
import { Placer } from "../../language/project/place.ts";
import type { Project } from "../../language/project/project.ts";
import { readsOfName, readsOfStep } from "../../language/scripts/mentions.ts";
import type { Script } from "../../language/scripts/script.ts";
import { Lines } from "../../language/yaml/lines.ts";
import { locationOf } from "../places.ts";
import type { Symbol } from "./symbols.ts";

export interface ScriptRead {
  location: Location;
  /** It is written `.name`, where a hyphen would be a minus. */
  followsDot: boolean;
}

function spansIn(script: Script, { type, name, owner: { workflow } }: Symbol): Span[] {
  if (type === "name") return readsOfName(name, script);
  const made =
    (workflow &&
      stepsById(workflow)
        .get(name)
        ?.step.names.filter(({ at }) => at[0] === "id")) ??
    [];
  return [...readsOfStep(name, script), ...made.flatMap((written) => readsOfName(written.name, script))];
}

/** In `code`, and in each `file` as it is saved. */
export async function scriptReads(symbol: Symbol, project: Project): Promise<ScriptRead[]> {
  const { type, owner } = symbol;
  if (type === "resource") return [];
  const placer = new Placer(owner);
  const reads: ScriptRead[][] = [];
  const seen = new Set<string>();
  for (const { role, text, path } of owner.usesOf("script", "file")) {
    if (path.at(-2) !== "script") continue;
    const script = valueAt(owner.value, path.slice(0, -1)) as Script;
    const find = (code: string, locate: (within: Span) => Location): ScriptRead[] =>
      spansIn({ ...script, code }, symbol).map((span) => ({
        location: locate(span),
        followsDot: code[span.start - 1] === ".",
      }));
    if (role === "script") {
      reads.push(find(text, (within) => locationOf(owner.file, placer.textSpan({ path, within }))));
      continue;
    }
    const file = join(project.root, normalPath(text));
    if (seen.has(file)) continue;
    seen.add(file);
    // A file that cannot be read is reported by the checker, or by the run.
    const code = await readNamedFile(fs, project.root, text).catch(() => "");
    const lines = new Lines(code);
    reads.push(
      find(code, (span) => locationOf({ path: file, positionAt: (at) => lines.positionAt(at) }, span)),
    );
  }
  return reads.flat();
}
