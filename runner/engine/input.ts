import type { Workflow } from "../../language/graph/workflow.ts";
import { asList, type Json } from "../../language/json.ts";
import { misfit, withDefaults } from "../../language/schema/conformance.ts";
import type { JsonSchema } from "../../language/schema/json-schema.ts";
import type { RunError } from "../../protocol/events.ts";

function schemaOf({ spec }: Workflow): JsonSchema | undefined {
  return spec.input as JsonSchema | undefined;
}

function wantsObject(schema: JsonSchema | undefined): boolean {
  return schema?.properties !== undefined || asList(schema?.type).includes("object");
}

/** The input with its defaults. None at all is an empty text, or an empty object where one is wanted. */
export function completeInput(workflow: Workflow, given: Json | undefined): Json {
  const schema = schemaOf(workflow);
  const input = given === undefined ? (schema?.default ?? (wantsObject(schema) ? {} : "")) : given;
  return schema ? withDefaults(schema, input) : input;
}

export function inputError(workflow: Workflow, input: Json): RunError | undefined {
  const schema = schemaOf(workflow);
  const fault =
    schema &&
    misfit(schema.type === undefined && schema.properties ? { ...schema, type: "object" } : schema, input);
  if (!fault) return undefined;
  const advice =
    typeof input === "string" && wantsObject(schema)
      ? " Give an object; on the command line, use --input-json."
      : "";
  return { code: "invalid_input", message: `The input does not fit "spec.input". ${fault}${advice}` };
}
