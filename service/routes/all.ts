import * as z from "zod";
import { SCOPES } from "../authentication.ts";
import { openApiOf } from "../openapi.ts";
import { approvalRoutes } from "./approvals.ts";
import { chatRoutes } from "./chat.ts";
import { mcpRoute } from "./mcp.ts";
import { operationRoutes } from "./operations.ts";
import { type Route, route } from "./route.ts";
import { runRoutes } from "./runs.ts";
import { workflowRoutes } from "./workflows.ts";
import { metricsRoute } from "./metrics.ts";

/** Every route but `/healthz` and the workflows' own paths. */
export const ROUTES: Route[] = [
  ...workflowRoutes,
  ...runRoutes,
  ...approvalRoutes,
  ...operationRoutes,
  ...chatRoutes,
  mcpRoute,
  metricsRoute,
  route({
    id: "getOpenApi",
    method: "GET",
    path: "/openapi.json",
    summary: "This document, with the paths of the workflows that the caller may discover.",
    scopes: SCOPES,
    answer: z.looseObject({}),
    handle({ http, catalog, permissions }) {
      const triggered = [...catalog.addresses.values()].filter((workflow) =>
        permissions.may("discover", workflow),
      );
      return http.json(openApiOf(ROUTES, triggered));
    },
  }),
];
