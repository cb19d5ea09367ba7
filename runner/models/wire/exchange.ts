import { Failure } from "../../failure.ts";
import { Answer, type Ending } from "../answer.ts";
import type { Channel, ChatReply, ChatRequest } from "../chat.ts";
import { type Endpoint, titleOf } from "../endpoint.ts";
import type { Concession } from "./concessions.ts";
import { explain, Refused, unreachable } from "./failures.ts";
import { Transport } from "./transport.ts";

/** What differs between providers. */
export interface Exchange {
  headers?: Record<string, string>;
  receive(transport: Transport, answer: Answer): Promise<Ending>;
  concessions: Concession[];
}

function faultOf(thrown: unknown, transport: Transport, endpoint: Endpoint): Failure | Refused {
  if (transport.fault) return transport.fault;
  if (thrown instanceof Failure) return thrown;
  if (thrown instanceof SyntaxError) return unreachable(thrown, endpoint);
  if (transport.isAnswered) return Refused.inStream(thrown as Error);
  return new Failure("node_error", `${titleOf(endpoint)} could not be asked: ${(thrown as Error).message}`);
}

/** Sends the request, and once more for each optional part that the server refuses. */
export async function exchange(
  endpoint: Endpoint,
  request: ChatRequest,
  channel: Channel,
  provider: Exchange,
): Promise<ChatReply> {
  const notes: string[] = [];
  const unmade = new Set(provider.concessions);
  const concede = ({ status, message }: Refused): string | undefined => {
    for (const concession of status === 400 || status === 422 ? unmade : []) {
      const note = concession.refusal.test(message) && unmade.delete(concession) && concession.make();
      if (note) return note;
    }
    return undefined;
  };
  for (;;) {
    const transport = new Transport(endpoint, provider.headers ?? {}, channel.signal);
    const answer = new Answer(endpoint, request, channel);
    try {
      const reply = answer.end(await provider.receive(transport, answer));
      return { ...reply, notes: [...notes, ...reply.notes] };
    } catch (thrown) {
      channel.signal.throwIfAborted();
      const fault = faultOf(thrown, transport, endpoint);
      if (fault instanceof Failure) throw fault;
      const note = transport.isAnswered ? undefined : concede(fault);
      if (note === undefined) throw explain(fault, endpoint, request);
      notes.push(note);
    } finally {
      transport.close();
    }
  }
}
