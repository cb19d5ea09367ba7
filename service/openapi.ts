import * as z from "zod";
import { type JsonSchema, subschemasOf } from "../language/schema/json-schema.ts";
import manifest from "../package.json" with { type: "json" };
import type { DeployedWorkflow } from "../runner/versions/deployed.ts";
import { mainOf, triggerOf } from "./catalog.ts";
import type { Route } from "./routes/route.ts";
import { runSchema } from "./views.ts";

const errorSchema = z
  .object({ error: z.object({ code: z.string(), message: z.string() }).meta({ id: "ErrorDetail" }) })
  .meta({ id: "ErrorResponse" });

const START_HEADERS = Object.entries({
  "X-Session-Id": "Continues a conversation of the caller's.",
  "Idempotency-Key": "One user's requests to one workflow with the same key are one run.",
}).map(([name, description]) => ({ name, description, in: "header", schema: { type: "string" } }));

/** The named schemas. Generators of clients follow references only to these, and make a class of each. */
class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  /** Takes over the schema's `$defs`, under names that begin with `prefix`. */
  adopt(original: JsonSchema, prefix = ""): JsonSchema {
    const keyOf = (name: string): string =>
      (prefix + name).replaceAll(/[^\w.-]/gu, (other) => `u${other.codePointAt(0)}`);
    const adapt = (schema: JsonSchema): void => {
      if (schema.$ref) schema.$ref = `#/components/schemas/${keyOf(schema.$ref.slice("#/$defs/".length))}`;
      // Generators want the first, and would name a class by the second, which need not be unique.
      if ([schema.type].flat().includes("array")) schema.items ??= {};
      if (schema.title) schema.description ??= schema.title;
      delete schema.title;
      subschemasOf(schema).forEach(adapt);
    };
    const copy = JSON.parse(JSON.stringify(original)) as JsonSchema;
    adapt(copy);
    const { $defs = {}, $schema: _dialect, ...rest } = copy;
    for (const [name, schema] of Object.entries($defs)) this.schemas[keyOf(name)] = schema;
    return rest;
  }

  /** Each part that has an `id` becomes a reference. In a list, the whole is such a part too. */
  of(schema: z.ZodType): JsonSchema {
    return this.adopt(z.toJSONSchema(z.array(schema), { io: "input" }) as JsonSchema).items as JsonSchema;
  }

  answer(description: string, schema: z.ZodType): object {
    return { description, content: json(this.of(schema)) };
  }
}

function json(schema: JsonSchema): object {
  return { "application/json": { schema } };
}

function queryParameters({ properties = {}, required = [] }: JsonSchema): object[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
}

function otherAnswers(components: Components, isOfRun: boolean): object {
  return {
    ...(isOfRun && { 202: components.answer("The run is not over yet.", runSchema) }),
    default: components.answer("A refusal, or a failure.", errorSchema),
  };
}

function operationOf(route: Route, components: Components): object {
  const { id, path, summary, scopes, body, query, startsRun, answer, media } = route;
  const inPath = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const content = {
    ...(answer && json(components.of(answer))),
    ...(media && { [media]: { schema: { type: "string" } } }),
  };
  return {
    operationId: id,
    tags: ["service"],
    summary,
    security: scopes.map((scope) => ({ bearer: [scope] })),
    parameters: [
      ...inPath,
      ...(query ? queryParameters(components.of(query)) : []),
      ...(startsRun ? START_HEADERS : []),
    ],
    requestBody: body && { required: true, content: json(components.of(body)) },
    responses: { 200: { description: "Done.", content }, ...otherAnswers(components, answer === runSchema) },
  };
}

function triggerOperation(workflow: DeployedWorkflow, method: string, components: Components): object {
  const { name, description, spec } = mainOf(workflow);
  const input = components.adopt((spec.input ?? {}) as JsonSchema, `trigger_${name}.`);
  const isQuery = method === "GET";
  return {
    operationId: `trigger_${name}`,
    tags: ["triggers"],
    summary: description,
    security: [{ bearer: ["agent:run"] }],
    parameters: [...(isQuery ? queryParameters(input) : []), ...START_HEADERS],
    requestBody: isQuery ? undefined : { content: json(input) },
    responses: {
      200: { description: "The run's output.", content: json({}) },
      ...otherAnswers(components, true),
    },
  };
}

/** `triggered` are the workflows whose own paths it is to describe. */
export function openApiOf(routes: Route[], triggered: DeployedWorkflow[]): object {
  const components = new Components();
  const paths: Record<string, Record<string, object>> = {};
  const add = (path: string, method: string, operation: object): void => {
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation };
  };
  add("/healthz", "GET", {
    operationId: "getHealth",
    tags: ["service"],
    security: [],
    responses: { 200: { description: "It takes requests." }, 503: { description: "It is stopping." } },
  });
  for (const route of routes)
    add(route.path.replaceAll(/:(\w+)/g, "{$1}"), route.method, operationOf(route, components));
  for (const workflow of triggered) {
    const { path = "", method = "POST" } = triggerOf(mainOf(workflow));
    add(path, method, triggerOperation(workflow, method, components));
  }
  return {
    openapi: "3.1.0",
    info: { title: "Agent Graph", version: manifest.version },
    paths,
    components: {
      schemas: components.schemas,
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
    },
  };
}
