import type { JsonSchema } from "../../../language/schema/json-schema.ts";
import type { ChatRequest, ReplyForm } from "../chat.ts";

/** A server that holds the reply to a grammar may leave the model no way to call a tool. */
export function enforcedForm({ form, tools = [] }: ChatRequest, evenWithTools: boolean): ReplyForm {
  return tools.length === 0 || evenWithTools ? form : { type: "text" };
}

/** The schema for a provider's structured output. Without one the form is only asked for in words. */
export function replySchema(form: ReplyForm): JsonSchema | undefined {
  if (form.type === "choice" && form.choices.length > 0) {
    const properties: JsonSchema["properties"] = { signal: { type: "string", enum: form.choices } };
    return { type: "object", properties, required: ["signal"], additionalProperties: false };
  }
  if (form.type !== "json" || !form.schema) return undefined;
  // Not every server takes anything but an object at the root.
  const { type = form.schema.properties && "object" } = form.schema;
  return type === "object" ? { type, ...form.schema } : undefined;
}
