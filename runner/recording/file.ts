/** A case's recording on the disk: JSON, which a change of line endings leaves as it was. */
import { hash, randomUUID } from "node:crypto";
import * as fs from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import * as z from "zod";
import { isObject, type Json, valueAt } from "../../language/json.ts";
import { normalPath } from "../../language/project/files.ts";
import type { CallError, Usage } from "../../protocol/events.ts";
import { isMissing, projectPath } from "../storage/project-path.ts";

const FORMAT = 1;
/** Safe as a file's name on every system, whether or not it minds letter case. */
const PLAIN_NAME = /^(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][\w-]{0,79}$/;
const LINES = "$lines";

const json = z.custom<Json>((value) => value !== undefined);
const usage: z.ZodType<Usage> = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  total_tokens: z.number(),
  cost: z.number(),
});
const exchange = z.object({
  /** The visit's key. */
  step: z.string(),
  request: json,
  /** With neither this nor `error`, the call was cancelled. */
  response: json.optional(),
  error: z.custom<CallError>((value) => typeof valueAt(value as Json, ["message"]) === "string").optional(),
  usage: usage.optional(),
  note: z.string().optional(),
});
const content = z.object({
  side_effects: z.boolean().optional(),
  /** What each variable looked like, without its value. */
  variables: z.record(z.string(), z.string()).optional(),
  /** The run's id and the time, where a template read them. */
  pinned: z.record(z.string(), json).optional(),
  exchanges: z.array(exchange),
});

export type Exchange = z.infer<typeof exchange>;
export type Recorded = z.infer<typeof content>;

function safeName(name: string): string {
  if (PLAIN_NAME.test(name) && name === name.toLowerCase()) return name;
  const readable = name.toLowerCase().replaceAll(/[^a-z0-9]+/g, "-");
  return `${readable.slice(0, 60).replaceAll(/^-|-$/g, "")}~${hash("sha256", name).slice(0, 8)}`;
}

/** Relative to the project. Two files in one folder may each have a suite of one name. */
export function recordingPath(root: string, testsFile: string, suite: string, id: string): string {
  const stem = basename(testsFile).replace(/(?:\.agent)?\.ya?ml$/i, "");
  const folder = [...new Set([stem, suite])].map(safeName).join(".");
  return normalPath(join(relative(root, dirname(testsFile)), "recordings", folder, `${safeName(id)}.json`));
}

/** A text of several lines becomes a list of them, so that a diff shows the line that changed. */
export function readableJson(value: unknown): string {
  const spread = (inner: Json): Json => {
    if (typeof inner === "string") return inner.includes("\n") ? { [LINES]: inner.split("\n") } : inner;
    if (Array.isArray(inner)) return inner.map(spread);
    if (!isObject(inner)) return inner;
    const entries = Object.entries(inner);
    return Object.fromEntries(
      entries.map(([key, item]) => [key.replace(/^\$+lines$/, "$$$&"), spread(item)]),
    );
  };
  return `${JSON.stringify(spread(value as Json), null, 2)}\n`;
}

export function parseReadableJson(text: string): Json {
  return JSON.parse(text, (_key, value: Json) => {
    if (!isObject(value)) return value;
    const lines = value[LINES];
    if (Array.isArray(lines)) return (lines as string[]).join("\n");
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [key.replace(/^\$(?=\$+lines$)/, ""), item]));
  }) as Json;
}

/** Gives nothing if there is no such file, and throws why one is of no use. */
export async function readRecording(root: string, path: string): Promise<Recorded | undefined> {
  let value: Json;
  try {
    value = parseReadableJson(new TextDecoder().decode(await fs.readFile(await projectPath(root, "", path))));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error instanceof SyntaxError ? new Error("It is not JSON: a merge may have damaged it.") : error;
  }
  const format = valueAt(value, ["agentgraph_recording"]);
  if (typeof format === "number" && format !== FORMAT)
    throw new Error(`It has format ${format}, and this version of Agent Graph reads format ${FORMAT}.`);
  const { data, error } = content.safeParse(value);
  if (data && format === FORMAT) return data;
  throw new Error(`It is damaged at "${error?.issues[0]?.path.join(".") || "agentgraph_recording"}".`);
}

/** The file is replaced whole or not at all. Without content, it is removed. */
export async function writeRecording(root: string, path: string, recorded?: Recorded): Promise<void> {
  const real = await projectPath(root, "", path);
  if (!recorded) return fs.rm(real, { force: true });
  const draft = `${real}.${randomUUID()}.tmp`;
  await fs.mkdir(dirname(real), { recursive: true });
  try {
    await fs.writeFile(draft, readableJson({ agentgraph_recording: FORMAT, ...recorded }));
    await fs.rename(draft, real);
  } finally {
    await fs.rm(draft, { force: true });
  }
}
