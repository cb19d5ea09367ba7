import { own } from "../json.ts";
import type { Finding } from "../problems.ts";
import type { Path } from "../yaml/tree.ts";
import { type JsonSchema, subschemasOf } from "./json-schema.ts";

/** Whether following `$ref`s can come back here without descending into a field or an item. */
function isCircular(
  schema: JsonSchema,
  root: JsonSchema,
  open: JsonSchema[],
  cleared: Set<JsonSchema>,
): boolean {
  if (open.includes(schema)) return true;
  if (cleared.has(schema)) return false;
  const { $ref, anyOf, oneOf, allOf, not } = schema;
  const alongside = [$ref && definitionOf($ref, root), anyOf, oneOf, allOf, not].flat();
  if (alongside.some((other) => other && isCircular(other, root, [...open, schema], cleared))) return true;
  cleared.add(schema);
  return false;
}

function definitionOf(reference: string, root: JsonSchema): JsonSchema | undefined {
  return own(root.$defs, reference.slice("#/$defs/".length));
}

/** Finds the `$ref`s of an author's schema that would stop the validator. */
export function checkSchemaReferences(root: JsonSchema, path: Path): Finding[] {
  const cleared = new Set<JsonSchema>();
  const check = (schema: JsonSchema): Finding[] => {
    const { $ref } = schema;
    if ($ref === undefined) return subschemasOf(schema).flatMap(check);
    let fault: string | undefined;
    if (!definitionOf($ref, root)) fault = `names nothing in this schema's "$defs"`;
    else if (isCircular(schema, root, [], cleared)) fault = "leads back to itself";
    if (!fault) return subschemasOf(schema).flatMap(check);
    return [{ code: "invalid-value", path, onKey: true, message: `The "$ref" to "${$ref}" ${fault}.` }];
  };
  return check(root);
}
