import * as z from "zod";
import manifest from "../package.json" with { type: "json" };
import type { DeployedWorkflow } from "../runner/versions/deployed.ts";
import { mainOf, triggerOf } from "./catalog.ts";
import type { Route } from "./routes/route.ts";
import { isObject, type Json, valueAt } from "../language/json.ts";
import { runSchema } from "./views.ts";

const NAMED = {
  Run: runSchema,
  Error: z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
};

function schemaOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  return { ...z.toJSONSchema(schema, { io: "input" }), $schema: undefined };
}

function json(schema: unknown): object {
  return { "application/json": { schema } };
}

function named(name: keyof typeof NAMED): object {
  return json({ $ref: `#/components/schemas/${name}` });
}

const UNDER_WAY = { description: "The run is not over yet.", content: named("Run") };
const REFUSED = { description: "A refusal, or a failure.", content: named("Error") };

function queryParameters(fields: object = {}): object[] {
  return Object.entries(fields).map(([name, schema]) => ({ name, in: "query", schema: schema as unknown }));
}

function operationOf({ id, path, summary, scopes, body, query, answer, media }: Route): object {
  const inPath = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const isRun = answer === runSchema;
  const content = {
    ...(answer && (isRun ? named("Run") : json(schemaOf(answer)))),
    ...(media && { [media]: { schema: { type: "string" } } }),
  };
  return {
    operationId: id,
    summary,
    security: scopes.map((scope) => ({ bearer: [scope] })),
    parameters: [...inPath, ...queryParameters(query && schemaOf(query).properties)],
    requestBody: body && { required: true, content: json(schemaOf(body)) },
    responses: { 200: { description: "Done.", content }, ...(isRun && { 202: UNDER_WAY }), default: REFUSED },
  };
}

function triggerOperation(workflow: DeployedWorkflow, method: string): object {
  const { name, description, spec } = mainOf(workflow);
  // With an id of its own, the schema's references to its `$defs` still hold inside the document.
  const input: Json = isObject(spec.input)
    ? { ...spec.input, $id: `urn:agentgraph:input:${encodeURIComponent(name)}` }
    : {};
  return {
    operationId: `trigger_${name}`,
    summary: description,
    security: [{ bearer: ["agent:run"] }],
    ...(method === "GET"
      ? { parameters: queryParameters(valueAt(input, ["properties"]) as object | undefined) }
      : { requestBody: { content: json(input) } }),
    responses: {
      200: { description: "The run's output.", content: json({}) },
      202: UNDER_WAY,
      default: REFUSED,
    },
  };
}

/** `triggered` are the workflows whose own paths it is to describe. */
export function openApiOf(routes: Route[], triggered: DeployedWorkflow[]): object {
  const paths: Record<string, Record<string, object>> = {};
  const add = (path: string, method: string, operation: object): void => {
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation };
  };
  add("/healthz", "GET", {
    operationId: "getHealth",
    security: [],
    responses: { 200: { description: "It takes requests." } },
  });
  for (const route of routes) add(route.path.replaceAll(/:(\w+)/g, "{$1}"), route.method, operationOf(route));
  for (const workflow of triggered) {
    const { path = "", method = "POST" } = triggerOf(mainOf(workflow));
    add(path, method, triggerOperation(workflow, method));
  }
  return {
    openapi: "3.1.0",
    info: { title: "Agent Graph", version: manifest.version },
    paths,
    components: {
      schemas: Object.fromEntries(Object.entries(NAMED).map(([name, schema]) => [name, schemaOf(schema)])),
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
    },
  };
}
