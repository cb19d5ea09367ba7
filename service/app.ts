import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Authenticate, Caller, Scope } from "./authentication.ts";
import { type Limits, RateLimit } from "./limits.ts";
import { Permissions } from "./permissions.ts";
import { asRefusal, Refusal } from "./refusal.ts";
import { ROUTES } from "./routes/all.ts";
import { type Exchange, jsonIn, type Parts, validated } from "./routes/route.ts";
import { answerTrigger } from "./routes/trigger.ts";

interface Environment {
  Variables: { caller: Caller; route?: string };
}

export function appOf(parts: Parts, authenticate: Authenticate, limits: Limits): Hono<Environment> {
  const { catalog, dispatcher, metrics, log } = parts;
  const rate = new RateLimit(limits);
  const app = new Hono<Environment>();

  const exchangeOf = (http: Context<Environment>, route: string, scopes: readonly Scope[]): Exchange => {
    http.set("route", route);
    const caller = http.get("caller");
    const permissions = new Permissions(caller, catalog, dispatcher.runs.store);
    if (!scopes.some((scope) => permissions.has(scope)))
      throw new Refusal("forbidden", `The token lacks the scope ${scopes.join(" or ")}.`);
    return { ...parts, http, caller, permissions };
  };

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

  for (const route of ROUTES) {
    app.on(route.method, route.path, async (http) => {
      const exchange = exchangeOf(http, `${route.method} ${route.path}`, route.scopes);
      const body = route.body && validated(route.body, jsonIn((await http.req.text()) || "{}"), "body");
      const query = route.query && validated(route.query, http.req.query(), "query");
      return route.handle(exchange, { body, query });
    });
  }
  // MCP's clients ask for a stream of the server's own, and this is how they are told that there is none.
  app.all("/mcp", (http) => http.body(null, 405, { allow: "POST" }));
  app.all("*", (http) => {
    const address = `${http.req.raw.method} ${http.req.path}`;
    const workflow = catalog.addresses.get(address);
    const exchange = workflow && exchangeOf(http, address, ["agent:run"]);
    if (workflow && exchange?.permissions.may("discover", workflow)) return answerTrigger(exchange, workflow);
    throw new Refusal("not_found", `Nothing answers ${address}. /openapi.json lists what does.`);
  });
  app.onError((error, http) => {
    const { body, status, headers } = asRefusal(error, log);
    return http.json(body, status, headers);
  });
  return app;
}
