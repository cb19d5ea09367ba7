import { asList, type Json, valueAt } from "../../language/json.ts";
import { dereferenced, type JsonSchema } from "../../language/schema/json-schema.ts";
import type { Channel, ChatReply, ChatRequest } from "./chat.ts";

const FORMAT_SAMPLES: Record<string, string> = {
  date: "2000-01-01",
  time: "00:00:00Z",
  "date-time": "2000-01-01T00:00:00Z",
  duration: "P1D",
  email: "mock@example.com",
  hostname: "example.com",
  ipv4: "192.0.2.1",
  uri: "https://example.com/",
  url: "https://example.com/",
  uuid: "00000000-0000-4000-8000-000000000000",
};

function sampleNumber(schema: JsonSchema): number {
  const step = schema.multipleOf ?? 1;
  const {
    minimum = -Infinity,
    maximum = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
  } = schema;
  const [low, high] = [Math.max(minimum, exclusiveMinimum), Math.min(maximum, exclusiveMaximum)];
  const fits = (number: number): boolean =>
    number >= minimum && number <= maximum && number > exclusiveMinimum && number < exclusiveMaximum;
  const [above, below] = [Math.ceil(low / step) * step, Math.floor(high / step) * step];
  return [0, above, above + step, below, below - step].find(fits) ?? (low + high) / 2;
}

/** The plainest value that fits. `open` holds the `$ref`s being filled, so that a recursive schema ends. */
export function sampleOf(written: JsonSchema, name = "reply", root = written, open: string[] = []): Json {
  const below = written.$ref === undefined ? open : [...open, written.$ref];
  const isRepeated = new Set(below).size < below.length;
  if (isRepeated && below.length > 8) return null;
  const { allOf = [], anyOf, oneOf, ...own } = dereferenced(written, root);
  const parts = [...allOf, ...(anyOf ?? oneOf ?? []).slice(0, 1)].map((part) => dereferenced(part, root));
  const schema = parts.reduce(
    (whole, part) => ({
      ...whole,
      ...part,
      ...((whole.properties ?? part.properties) && {
        properties: { ...whole.properties, ...part.properties },
      }),
    }),
    own as JsonSchema,
  );

  const given = [schema.const, schema.examples?.[0], schema.default, schema.enum?.[0]].find(
    (value) => value !== undefined,
  );
  if (given !== undefined) return given;
  const type = asList(schema.type).find((candidate) => candidate !== "null") ?? asList(schema.type)[0];
  switch (type ?? (schema.properties ? "object" : schema.items ? "array" : "string")) {
    case "object": {
      const names = new Set([
        ...(isRepeated ? [] : Object.keys(schema.properties ?? {})),
        ...(schema.required ?? []),
      ]);
      return Object.fromEntries(
        Array.from(names, (field) => [field, sampleOf(schema.properties?.[field] ?? {}, field, root, below)]),
      );
    }
    case "array": {
      const length = Math.min(Math.max(schema.minItems ?? 0, isRepeated ? 0 : 1), schema.maxItems ?? 1000);
      return Array.from({ length }, (_, index) =>
        sampleOf(schema.items ?? {}, index > 0 ? `${name} ${index + 1}` : name, root, below),
      );
    }
    case "number":
    case "integer":
      return sampleNumber(schema);
    case "boolean":
      return false;
    case "null":
      return null;
    case "string":
      return (
        FORMAT_SAMPLES[schema.format ?? ""] ??
        `mock ${name}`.padEnd(schema.minLength ?? 0, ".").slice(0, schema.maxLength)
      );
  }
}

/** Echoes the last user message, fills the schema, or picks the first signal or outcome. It calls no other tool. */
export function askMock({ messages, form, tools }: ChatRequest, channel: Channel): ChatReply {
  let text = messages.findLast(({ role }) => role === "user")?.content ?? "";
  if (form.type === "json") text = JSON.stringify(sampleOf(form.sample));
  else if (form.type === "choice") text = form.choices[0] ?? text;
  channel.onText(text);
  const finish = tools?.find(({ name }) => /^(?:tool_)?finish$/.test(name));
  const outcome = valueAt(finish?.parameters, ["properties", "outcome", "enum", 0]);
  if (finish && outcome !== undefined) {
    return {
      text: "",
      calls: [{ id: "mock", name: finish.name, arguments: JSON.stringify({ outcome, result: text }) }],
      isCut: false,
      notes: [],
    };
  }
  return { text, isCut: false, notes: [] };
}
