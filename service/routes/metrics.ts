import { type Route, route } from "./route.ts";

export const metricsRoute: Route = route({
  id: "getMetrics",
  method: "GET",
  path: "/metrics",
  summary: "Metrics for Prometheus.",
  scopes: ["metrics:read"],
  media: "text/plain",
  handle: async ({ http, metrics: { registry } }) =>
    http.body(await registry.metrics(), 200, { "content-type": registry.contentType }),
});
