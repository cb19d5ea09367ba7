import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Authenticate, Caller, Scope } from "./authentication.ts";
import { type Limits, RateLimit } from "./limits.ts";
import { Permissions } from "./permissions.ts";
import { asRefusal, Refusal } from "./refusal.ts";
import { type Exchange, jsonIn, type Parts, type Route, validated } from "./routes/route.ts";
import { answerTrigger } from "./routes/trigger.ts";

interface Environment {
  Variables: { caller: Caller; route?: string };
}

function exchangeOf(
  parts: Parts,
  http: Context<Environment>,
  route: string,
  scopes: readonly Scope[],
): Exchange {
  const { catalog, dispatcher, metrics, log, recentLog } = parts;
  http.set("route", route);
  const caller = http.get("caller");
  const permissions = new Permissions(caller, catalog, dispatcher.runs.store);
  if (!scopes.some((scope) => permissions.has(scope)))
    throw new Refusal("forbidden", `The token lacks the scope ${scopes.join(" or ")}.`);
  return { catalog, dispatcher, metrics, log, recentLog, http, caller, permissions };
}

export type App = Hono<Environment>;

/** Answers `/healthz`, and these routes for those who may call them. */
export function appOf(parts: Parts, authenticate: Authenticate, limits: Limits, routes: Route[]): App {
  const { dispatcher, metrics, log } = parts;
  const rate = new RateLimit(limits);
  const app = new Hono<Environment>();

  app.get("/healthz", (http) =>
    dispatcher.isClosing ? http.json({ status: "stopping" }, 503) : http.json({ status: "ok" }),
  );
  // Everything below is authenticated, and before any of its body is read.
  app.use(async (http, next) => {
    await next();
    metrics.countRequest(http.get("route") ?? "none", http.res.status);
  });
  app.use(async (http, next) => {
    const caller = await authenticate(http.req.header("authorization"));
    rate.count(caller.user);
    // PostgreSQL cannot even look for such a name.
    if (http.req.url.includes("%00")) throw new Refusal("invalid_request", "An address cannot hold %00.");
    http.set("caller", caller);
    await next();
  });
  app.use(
    bodyLimit({
      maxSize: limits.maxBody,
      onError() {
        throw new Refusal("too_large", `A request may have at most ${limits.maxBody} bytes.`);
      },
    }),
  );

  for (const route of routes) {
    app.on(route.method, route.path, async (http) => {
      const exchange = exchangeOf(parts, http, `${route.method} ${route.path}`, route.scopes);
      const body = route.body && validated(route.body, jsonIn((await http.req.text()) || "{}"), "body");
      const query = route.query && validated(route.query, http.req.query(), "query");
      return route.handle(exchange, { body, query });
    });
  }
  app.onError((error, http) => {
    const { body, status, headers } = asRefusal(error, log);
    return http.json(body, status, headers);
  });
  return app;
}

/** The workflows' own paths, after every route. */
export function withTriggers(app: App, parts: Parts): App {
  // MCP's clients ask for a stream of the server's own, and this is how they are told that there is none.
  app.all("/mcp", (http) => http.body(null, 405, { allow: "POST" }));
  return app.all("*", (http) => {
    const address = `${http.req.raw.method} ${http.req.path}`;
    const workflow = parts.catalog.addresses.get(address);
    const exchange = workflow && exchangeOf(parts, http, address, ["agent:run"]);
    if (workflow && exchange?.permissions.may("discover", workflow)) return answerTrigger(exchange, workflow);
    throw new Refusal("not_found", `Nothing answers ${address}. /openapi.json lists what does.`);
  });
}
