/** A2A's requests as calls of a run: journaled, timed and cancelled by the engine. */
import { randomUUID } from "node:crypto";
import { type Json, toText } from "../../language/json.ts";
import type { Retry } from "../../language/steps/definition.ts";
import { Failure } from "../failure.ts";
import { quoting } from "../http/failures.ts";
import type { Connection } from "../secrets/connections.ts";
import type { CallChannel, StepContext } from "../steps/executor.ts";
import type { AgentSummary, RemoteAgent } from "./remote-agent.ts";
import type { Ending, Reply } from "./reply.ts";

const DEFAULT_TIMEOUT_SECONDS = 300;

const COMPLAINTS: Record<Exclude<Ending, "completed">, string> = {
  failed: "failed at the task",
  rejected: "rejected the task",
  canceled: "cancelled the task",
  "input-required": "needs more input. Send a new message that has the whole request and also answers this",
  "auth-required": "needs further authorization",
};

export interface A2aSettings {
  connection: string;
  timeout?: number;
  retry?: Retry;
}

function agentLabel(connection: string): string {
  return `The agent "${connection}"`;
}

export async function openAgent(name: string, connection: Connection): Promise<RemoteAgent> {
  const { RemoteAgent } = await import("./remote-agent.ts");
  return new RemoteAgent(agentLabel(name), connection);
}

function agentOf(name: string, context: StepContext, channel: CallChannel): Promise<RemoteAgent> {
  const connection = context.resources.connection(name);
  return channel.shared(JSON.stringify(["a2a", name, connection]), () => openAgent(name, connection));
}

export function describeAgent(
  { connection, timeout = DEFAULT_TIMEOUT_SECONDS }: A2aSettings,
  context: StepContext,
): Promise<AgentSummary> {
  return context.call({
    request: { connection, method: "card" },
    timeoutSeconds: timeout,
    isLookup: true,
    send: async (channel) => ({
      response: await (await agentOf(connection, context, channel)).summary(channel.signal),
    }),
    accept: (summary) => summary,
  });
}

export function askAgent(
  { connection, timeout = DEFAULT_TIMEOUT_SECONDS, retry }: A2aSettings,
  message: Json,
  context: StepContext,
): Promise<Json> {
  return context.call<Reply, Json>({
    request: { connection, message },
    timeoutSeconds: timeout,
    retry,
    writes: true,
    async send(channel) {
      const agent = await agentOf(connection, context, channel);
      // By the id, an agent can tell a message that is sent again from a new one.
      return { response: await agent.ask(message, channel.idempotencyKey ?? randomUUID(), channel.signal) };
    },
    accept({ state, result }) {
      if (state === "completed") return result;
      const code = state === "auth-required" ? "resource_denied" : "node_error";
      throw new Failure(code, `${agentLabel(connection)} ${COMPLAINTS[state]}${quoting(toText(result))}`);
    },
  });
}
