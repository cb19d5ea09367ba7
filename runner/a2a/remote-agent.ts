/** The only way in to the SDK, so that it loads with the first A2A call and not before. */
import { setTimeout as sleep } from "node:timers/promises";
import { type AgentCard, SendMessageRequest, type Task } from "@a2a-js/sdk";
import {
  type Client,
  ClientFactory,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client";
import { A2AError } from "@a2a-js/sdk/errors";
import type { Json } from "../../language/json.ts";
import { quoteAll } from "../../language/suggest.ts";
import { beforeSending, Failure } from "../failure.ts";
import { quoting } from "../http/failures.ts";
import { fetchFor } from "../http/sdk-fetch.ts";
import type { Connection } from "../secrets/connections.ts";
import { discoverCard, legacyCompat } from "./card.ts";
import { type Reply, replyOfMessage, replyOfTask } from "./reply.ts";

const FIRST_POLL_MILLISECONDS = 50;
const SLOWEST_POLL_MILLISECONDS = 2000;
const LONGEST_PAUSE_MILLISECONDS = 60_000;
const MOST_FAILED_POLLS = 5;
const CANCEL_MILLISECONDS = 2000;

export type AgentSummary = {
  name: string;
  description: string;
  skills: { name: string; description: string }[];
};

/** A run's use of one agent. */
export class RemoteAgent {
  private readonly who: string;
  private readonly connection: Connection;
  private readonly conversations = new Set<Promise<Reply>>();
  private known: { card: AgentCard; client: Client } | undefined;

  constructor(who: string, connection: Connection) {
    this.who = who;
    this.connection = connection;
  }

  async summary(signal: AbortSignal): Promise<AgentSummary> {
    const { card } = await this.discover(signal);
    const skills = card.skills.map(({ id, name, description }) => ({ name: name || id, description }));
    return { name: card.name, description: card.description, skills };
  }

  /** Sends a message and follows its task to the end. A task that nobody waits for any longer is cancelled. */
  ask(message: Json, messageId: string, signal: AbortSignal): Promise<Reply> {
    const conversation = this.converse(message, messageId, signal).finally(() =>
      this.conversations.delete(conversation),
    );
    this.conversations.add(conversation);
    return conversation;
  }

  /** The run has aborted its calls by now. This waits until their tasks have been told. */
  async close(): Promise<void> {
    await Promise.allSettled(this.conversations);
  }

  private async discover(signal: AbortSignal): Promise<{ card: AgentCard; client: Client }> {
    if (this.known) return this.known;
    const card = await discoverCard(this.who, this.connection, signal).catch((error: unknown) => {
      throw beforeSending(error);
    });
    const options = { fetchImpl: fetchFor(this.connection), legacyCompat };
    const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
    const client = await new ClientFactory({ transports }).createFromAgentCard(card).catch(() => {
      const offered = quoteAll(card.supportedInterfaces.map(({ protocolBinding }) => protocolBinding));
      const message = `${this.who} offers neither JSON-RPC nor HTTP+JSON. Its card lists ${offered || "nothing"}.`;
      throw new Failure("resource_unavailable", message);
    });
    this.known = { card, client };
    return this.known;
  }

  private async converse(message: Json, messageId: string, signal: AbortSignal): Promise<Reply> {
    const { client } = await this.discover(signal);
    const request = SendMessageRequest.fromJSON({
      message: { messageId, role: "ROLE_USER", parts: [partOf(message)] },
      // A request that waited for the end would give no id to cancel the task by.
      configuration: { returnImmediately: true },
    });
    const first = await client.sendMessage(request, { signal }).catch((error: unknown) => {
      throw this.failureOf(error);
    });
    if ("messageId" in first) return replyOfMessage(first);
    let reply: Reply | undefined;
    try {
      reply = replyOfTask(first) ?? (await this.follow(client, first, signal));
      return reply;
    } finally {
      if (!reply || reply.state.endsWith("-required")) await cancel(client, first);
    }
  }

  private async follow(client: Client, { id }: Task, signal: AbortSignal): Promise<Reply> {
    let failedPolls = 0;
    for (let wait = FIRST_POLL_MILLISECONDS; ; wait = Math.min(wait * 1.5, SLOWEST_POLL_MILLISECONDS)) {
      await sleep(wait, undefined, { signal });
      try {
        const reply = replyOfTask(await client.getTask({ tenant: "", id, historyLength: 0 }, { signal }));
        if (reply) return reply;
        failedPolls = 0;
      } catch (error) {
        // The task goes on without us, so a failure that may pass is no reason to give it up.
        const { detail } = this.failureOf(error);
        if (detail.cause === undefined || ++failedPolls === MOST_FAILED_POLLS)
          throw Failure.from({ ...detail, outcome_unknown: true });
        await sleep(Math.min(detail.retry_after_ms ?? 0, LONGEST_PAUSE_MILLISECONDS), undefined, { signal });
      }
    }
  }

  private failureOf(error: unknown): Failure {
    if (error instanceof Failure) return error;
    const said = quoting((error as Error).message);
    if (error instanceof A2AError) return new Failure("node_error", `${this.who} refused the request${said}`);
    const unknown = { cause: "server_error", outcome_unknown: true } as const;
    return new Failure("resource_unavailable", `${this.who} gave no answer that can be read${said}`, unknown);
  }
}

function partOf(message: Json): { data: Json } | { text: string } {
  return typeof message === "object" && message !== null
    ? { data: message }
    : { text: String(message ?? "") };
}

async function cancel(client: Client, { id }: Task): Promise<void> {
  const signal = AbortSignal.timeout(CANCEL_MILLISECONDS);
  // An agent may refuse, and the step has failed already.
  await client.cancelTask({ tenant: "", id, metadata: undefined }, { signal }).catch(() => undefined);
}
