import type { Context } from "hono";
import type * as z from "zod";
import type { Json } from "../../language/json.ts";
import { parseJson } from "../../language/parse-json.ts";
import type { Caller, Scope } from "../authentication.ts";
import type { Catalog } from "../catalog.ts";
import type { Dispatcher } from "../dispatcher.ts";
import type { Metrics } from "../metrics.ts";
import type { RecentLog } from "../operations/recent-log.ts";
import type { Permissions } from "../permissions.ts";
import { type Log, Refusal } from "../refusal.ts";

export interface Parts {
  catalog: Catalog;
  dispatcher: Dispatcher;
  metrics: Metrics;
  log: Log;
  recentLog: RecentLog;
}

/** One request of a known caller. */
export interface Exchange extends Parts {
  http: Context;
  caller: Caller;
  permissions: Permissions;
}

/** The router and the OpenAPI document are both made from these. */
export interface Route<Body = unknown, Query = unknown> {
  id: string;
  method: "GET" | "POST" | "DELETE";
  /** With parameters as `:name`. */
  path: string;
  summary: string;
  /** Any one of them will do. */
  scopes: readonly Scope[];
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query> & z.ZodObject;
  /** It takes the headers of every way to start a run. */
  startsRun?: boolean;
  /** The schema of its JSON answer. */
  answer?: z.ZodType;
  /** The media type of any other answer. */
  media?: string;
  handle(exchange: Exchange, given: { body: Body; query: Query }): Response | Promise<Response>;
}

/** Infers the types of `body` and `query` for the handler. */
export function route<Body, Query>(definition: Route<Body, Query>): Route {
  return definition as Route;
}

export function parameter({ http }: Exchange, name: string): string {
  return http.req.param(name) as string;
}

export function jsonIn(text: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    throw new Refusal("invalid_request", `The body is not JSON: ${(error as Error).message}.`);
  }
}

export function validated<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw new Refusal(
    "invalid_request",
    `${path.length > 0 ? `"${path.join(".")}" in the` : "The"} ${what} is wrong. ${message}.`,
  );
}
