import * as z from "zod";
import { DOCUMENT_SCHEMAS } from "../../language/documents/registry.ts";
import { roleOf } from "../../language/schema/roles.ts";
import { definitionOf, STEP_KINDS } from "../../language/steps/registry.ts";

const STEP = { $ref: "#/definitions/Step" };

/** For editors and linters that know JSON Schema but not our language server. It has the shapes, not the checks. */
export function agentJsonSchema(): object {
  const ids = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(DOCUMENT_SCHEMAS)) ids.add(schema, { id });
  for (const id of STEP_KINDS) ids.add(definitionOf(id).schema, { id });
  const { schemas } = z.toJSONSchema(ids, {
    target: "draft-7",
    uri: (id) => (id === "__shared" ? "" : `#/definitions/${id}`),
    override({ zodSchema, jsonSchema }) {
      if (roleOf(zodSchema as unknown as z.ZodType) === "step") Object.assign(jsonSchema, STEP);
      // The YAML server would refuse the routes `true:` and `false:` as keys that are not text.
      if (JSON.stringify(jsonSchema.propertyNames) === '{"type":"string"}') delete jsonSchema.propertyNames;
    },
  });
  const { __shared: shared, ...named } = schemas;
  const definitions = Object.entries(named).map(([id, { $schema: _draft, $id: _id, ...schema }]) => [
    id,
    schema,
  ]);
  const oneOf = (names: string[]): object => ({
    anyOf: names.map((id) => ({ $ref: `#/definitions/${id}` })),
  });
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Agent Graph document",
    ...oneOf(Object.keys(DOCUMENT_SCHEMAS)),
    definitions: {
      ...Object.fromEntries(definitions),
      Step: oneOf(STEP_KINDS),
      ...(shared?.definitions as object),
    },
  };
}
