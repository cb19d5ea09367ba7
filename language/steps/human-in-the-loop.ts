import * as z from "zod";
import { template } from "../schema/roles.ts";
import { objectType, TEXT } from "../schema/types.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";
import type { Finding } from "../problems.ts";
import { checkSchemaReferences } from "../schema/check-references.ts";
import { type JsonSchema, jsonSchema } from "../schema/json-schema.ts";
import { deciderFields } from "./tools.ts";

const schema = stepSchema(z.literal("HumanInTheLoop"), {
  human: z
    .strictObject({
      message: template.describe("What the person is asked to approve."),
      form: jsonSchema
        .optional()
        .describe("A JSON Schema of the fields that go with an approval. They join the result."),
      ...deciderFields,
    })
    .describe("The request for a person."),
});

const OWN_FIELDS: Record<string, JsonSchema> = {
  decision: { type: "string", enum: ["approved", "rejected"] },
  comment: TEXT,
  by: TEXT,
};

function check({ human: { form } }: z.infer<typeof schema>): Finding[] {
  const path = ["human", "form"];
  if (!form) return [];
  if (!form.properties)
    return [
      { code: "missing-key", path, onKey: true, message: 'A form lists its fields under "properties".' },
    ];
  const taken = Object.keys(form.properties).filter((name) => Object.hasOwn(OWN_FIELDS, name));
  return [
    ...taken.map(
      (name): Finding => ({
        code: "reserved-name",
        path: [...path, "properties", name],
        onKey: true,
        message: `The result has its own "${name}". Give the field another name.`,
      }),
    ),
    ...checkSchemaReferences(form, path),
  ];
}

export const humanInTheLoop: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "Waits for a person to approve or reject. The result is `{decision, comment, by}` and the form's fields; `previous` is passed on.",
  icon: "person",
  blocks: ["human"],
  snippet: [
    "human:",
    '  message: "${2:Send this? {{ previous \\}\\}}"',
    "routes:",
    "  approved: ${3:END}",
    "  rejected: ${4:END}",
  ],
  passesPrevious: true,
  signals: () => ({ declared: ["approved", "rejected"] }),
  notATool: true,
  resultType: ({ human: { form } }) => ({
    ...objectType({ ...form?.properties, ...OWN_FIELDS }),
    $defs: form?.$defs,
  }),
  check,
  summary: (step) => step.human.message,
};
