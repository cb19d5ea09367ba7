import * as z from "zod";
import { conversationOf, sessionPrefix } from "../../runner/store/batch.ts";
import { SCOPES } from "../authentication.ts";
import { addressOf, mainOf } from "../catalog.ts";
import { OPERATOR } from "../../language/documents/access.ts";
import { Refusal } from "../refusal.ts";
import { type Exchange, parameter, type Route, route } from "./route.ts";

const SHOWN_TURNS = 1000;
const SESSION = "/v1/workflows/:name/sessions/:session";

const list = route({
  id: "listWorkflows",
  method: "GET",
  path: "/v1/workflows",
  summary: "List the workflows that the caller may discover and, for their managers, what was refused.",
  scopes: SCOPES.filter((scope) => scope.startsWith("agent:")),
  answer: z.object({
    workflows: z.array(
      z.object({
        name: z.string(),
        description: z.string().optional(),
        input: z.unknown().optional(),
        trigger: z.string().optional(),
        versions: z.array(z.object({ version: z.int(), hash: z.string(), weight: z.number() })),
      }),
    ),
    refusals: z.array(z.object({ name: z.string(), file: z.string(), reason: z.string() })),
  }),
  handle({ http, caller, permissions, catalog }) {
    const workflows = permissions.workflows("discover").map((workflow) => ({
      name: workflow.name,
      description: mainOf(workflow).description,
      input: mainOf(workflow).spec.input as unknown,
      trigger: addressOf(workflow),
      versions: workflow.versions.flatMap((one) =>
        one ? { version: one.version, hash: one.hash, weight: one.weight } : [],
      ),
    }));
    const managed = permissions.has("agent:observe")
      ? permissions.workflows("manage").map(({ name }) => name)
      : [];
    const refusals = catalog.refusals.filter(
      ({ name }) => caller.user === OPERATOR || managed.includes(name),
    );
    return http.json({ workflows, refusals });
  },
});

const query = z.strictObject({
  user: z.string().optional().describe("Whose session, if not the caller's own."),
});

function sessionOf(
  exchange: Exchange,
  named: string | undefined,
  forOthers: "agent:observe" | "agent:control",
): Parameters<typeof sessionPrefix>[0] {
  const { caller, permissions } = exchange;
  const user = named ?? caller.user;
  const isOwn = user === caller.user;
  if (!isOwn && !permissions.has(forOthers))
    throw new Refusal("forbidden", `Another user's session takes the scope ${forOthers}.`);
  const { name } = permissions.workflow(parameter(exchange, "name"), isOwn ? "use" : "manage");
  return { workflow: name, user, session: parameter(exchange, "session") };
}

const read = route({
  id: "getSession",
  method: "GET",
  path: SESSION,
  summary: "Read a session's turns, the oldest first.",
  scopes: ["agent:run", "agent:observe"],
  query,
  answer: z.object({ turns: z.array(z.object({ input: z.string(), output: z.string() })) }),
  async handle(exchange, { query: { user } }) {
    const conversation = conversationOf(sessionOf(exchange, user, "agent:observe"), "");
    const turns = await exchange.dispatcher.runs.store.turns(conversation, SHOWN_TURNS);
    return exchange.http.json({ turns: turns.map(({ input, output }) => ({ input, output })) });
  },
});

const erase = route({
  id: "deleteSession",
  method: "DELETE",
  path: SESSION,
  summary: "Erase a session's memory.",
  scopes: ["agent:run", "agent:control"],
  query,
  answer: z.object({ deleted: z.boolean() }),
  async handle(exchange, { query: { user } }) {
    await exchange.dispatcher.runs.store.served.forget(
      sessionPrefix(sessionOf(exchange, user, "agent:control")),
    );
    return exchange.http.json({ deleted: true });
  },
});

export const workflowRoutes: Route[] = [list, read, erase];
