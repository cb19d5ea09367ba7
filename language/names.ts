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
      scheduled_at: TEXT,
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

/** The names that only some steps have. */
export const PLACED_NAMES: Record<string, string> = {
  args: "The arguments that this step was called with, as a tool.",
  item: "The Map's current item.",
  index: "The place of the Map's current item, from 0.",
};

export function isReservedName(name: string): boolean {
  return Object.hasOwn(BUILT_IN_NAMES, name) || Object.hasOwn(PLACED_NAMES, name);
}

/** How a step's result is known among the names. No name holds a dot, so none can collide. */
export function resultName(stepId: string): string {
  return `steps.${stepId}`;
}

/** The input as guardrails left it, which is what is attached to a prompt. */
export const GUARDED_INPUT = "guarded.input";
