import type { JsonSchema } from "./schema/json-schema.ts";
import { objectType, TEXT } from "./schema/types.ts";

/** The names that every template has. `type` is absent where it depends on the workflow. */
export const BUILT_IN_NAMES: Record<string, { help: string; type?: JsonSchema }> = {
  input: { help: "The run's input. If it is an object, its fields are names too." },
  previous: {
    help: "The value that arrived at this step. If several did, their text, joined by blank lines.",
  },
  steps: { help: "Each earlier step's latest result, by id." },
  error: {
    help: "The failure whose route led here.",
    type: objectType({ step: TEXT, code: TEXT, message: TEXT }),
  },
  user: { help: "Who started the run.", type: objectType({ id: TEXT }) },
  run: {
    help: "This run.",
    type: objectType({
      id: TEXT,
      session: TEXT,
      started_at: TEXT,
      attachments: { type: "array", items: objectType({ name: TEXT, size: { type: "integer" } }) },
    }),
  },
  history: {
    help: "The session's earlier turns.",
    type: {
      type: "array",
      items: objectType({ role: { type: "string", enum: ["user", "assistant"] }, content: TEXT }),
    },
  },
};

/** Kept for tools and for the bodies of lists, so that no workflow comes to depend on them. */
const KEPT_NAMES = ["args", "item", "index"];

export function isReservedName(name: string): boolean {
  return Object.hasOwn(BUILT_IN_NAMES, name) || KEPT_NAMES.includes(name);
}

/** How a step's result is known among the names. No name holds a dot, so none can collide. */
export function resultName(stepId: string): string {
  return `steps.${stepId}`;
}

/** The input as guardrails left it, which is what is attached to a prompt. */
export const GUARDED_INPUT = "guarded.input";
