import { isDeepStrictEqual } from "node:util";
import type { Node } from "../graph/graph.ts";
import { stepsById, stepsOf, withHolders } from "../graph/workflow.ts";
import { asList, type Json, toText, valueAt } from "../json.ts";
import { type TextEdit, UserError } from "../problems.ts";
import type { Document } from "../project/document.ts";
import { END } from "../steps/definition.ts";
import { kindOf } from "../steps/registry.ts";
import { freeName } from "../suggest.ts";
import { applyEdits } from "../yaml/edits.ts";
import { parseYaml } from "../yaml/parse.ts";
import { rewrite } from "../yaml/rewrite.ts";
import { locate, type Path, type YamlNode } from "../yaml/tree.ts";
import { writeItem } from "../yaml/write.ts";
import { writtenItem } from "../yaml/written-items.ts";
import { Draft } from "./draft.ts";
import { destinationsOf, setRoute } from "./routes.ts";

const STEPS = ["spec", "steps"];
const NAMES_A_STEP = ["step-id", "route-target", "tool-reference"];

/** The lines of some steps, once the text's document has been given this value. */
function linesOf(text: string, root: YamlNode, value: Json, steps: Path[]): string[][] {
  const changed = applyEdits(text, rewrite(text, root, value));
  const now = parseYaml(changed).documents.find((one) => isDeepStrictEqual(one.root.value, value))?.root;
  // Where an anchor shares what has changed, no text has that value.
  return steps.map((path) =>
    now
      ? writtenItem(changed, locate(now, path.slice(0, -1)), locate(now, path))
      : writeItem(valueAt(value, path) ?? null, "  "),
  );
}

/** The steps as a YAML list. Each says where it goes on to, since it will have other neighbours. */
export function copySteps(text: string, document: Document, ids: string[]): string {
  const draft = new Draft(document.value);
  const chosen = new Set(ids.map((id) => draft.step(id)));
  const nodes = stepsOf(draft.workflow).filter(
    (node) => chosen.has(node) && !withHolders(node).some((outer) => outer !== node && chosen.has(outer)),
  );
  for (const node of nodes) {
    const route = node.routes.get("default");
    if (route && !route.written) setRoute(draft, node, "default", destinationsOf(route));
  }
  const paths = nodes.map(({ path }) => path);
  return `${linesOf(text, document.yaml.root, draft.value, paths).flat().join("\n")}\n`;
}

/** In ids, routes and tools, and where a template reads `steps.<id>` or `<id>_result`. */
function renameIn(draft: Draft, { step, path: at }: Node, fresh: Map<string, string>): void {
  const found: (TextEdit & { path: Path })[] = [];
  const add = (path: Path, start: number, id: string): void => {
    const text = fresh.get(id);
    if (text !== undefined) found.push({ path: [...at, ...path], start, end: start + id.length, text });
  };
  for (const { role, path, text } of step.uses) if (NAMES_A_STEP.includes(role)) add(path, 0, text);
  for (const { path, segments } of step.reads) {
    const [first, second] = segments;
    if (first.key === "steps" && second) add(path, second.start, String(second.key));
    else add(path, first.start, /^(.+)_result$/.exec(String(first.key))?.[1] ?? "");
  }
  for (const edits of Map.groupBy(found, ({ path }) => path.join("\n")).values()) {
    const path = edits[0]?.path ?? [];
    draft.set(path, applyEdits(toText(draft.get(path)), edits));
  }
}

/** Routes among the pasted steps stay. One that led to any other step now ends, or is dropped if it is a failure's. */
export function pasteSteps(draft: Draft, text: string): void {
  const [yaml] = parseYaml(text).documents;
  const steps = asList(yaml?.problems.length === 0 ? yaml.root.value : undefined);
  if (
    !yaml ||
    steps.length === 0 ||
    !steps.every((step) => kindOf(step) && typeof valueAt(step, ["id"]) === "string")
  )
    throw new UserError("The clipboard holds no steps. Copy some from a graph, or from a workflow's text.");

  const pasted = new Draft({ spec: { steps } });
  const inner = stepsById(pasted.workflow);
  for (const node of inner.values()) {
    for (const [signal, to] of node.step.routes) {
      const left = to.filter((id) => id === END || inner.has(id));
      const isChoice = left.length === 0 && node.routes.get(signal)?.type === "result";
      if (left.length < to.length) setRoute(pasted, node, signal, isChoice ? [END] : left);
    }
  }
  const existing = stepsById(draft.workflow);
  const taken = new Set([...existing.keys(), ...inner.keys()]);
  const fresh = new Map<string, string>();
  for (const id of [...inner.keys()].filter((one) => existing.has(one))) {
    const name = freeName(id.replace(/_\d+$/, ""), taken.add(id.replace(/_\d+$/, "")));
    fresh.set(id, name);
    taken.add(name);
  }
  for (const node of stepsOf(pasted.workflow)) renameIn(pasted, node, fresh);
  const added = pasted.list(STEPS);
  // One step that was copied without its dash is no list.
  if (yaml.root.items) {
    const lines = linesOf(
      text,
      yaml.root,
      added,
      Array.from(added.keys(), (index) => [index]),
    );
    for (const [index, step] of added.entries()) draft.written.set(step, lines[index] as string[]);
  }
  draft.set(STEPS, [...draft.list(STEPS), ...added]);
  draft.added.push(...pasted.workflow.nodes.map(({ id }) => id));
}
