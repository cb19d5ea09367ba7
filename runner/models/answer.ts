import type { Json } from "../../language/json.ts";
import { Failure, parseFailure } from "../failure.ts";
import { MOST_ANSWER_BYTES } from "../http/send.ts";
import type { Channel, ChatReply, ChatRequest, Tokens, ToolCall } from "./chat.ts";
import { type Endpoint, titleOf } from "./endpoint.ts";
import { hidingReasoning, withoutReasoning } from "./reasoning.ts";

/** What every provider takes for the id of a call, so that a conversation can move to a fallback. */
const PORTABLE_ID = /^[\w-]{1,40}$/;

/** A call as it came. Some servers give no id, or the same one in every turn. */
export type ReceivedCall = Omit<ToolCall, "id"> & { id?: string };

export interface Ending {
  /** Absent when the stream ended without saying why. `full` is a reply cut by the end of the context. */
  finish?: "whole" | "cut" | "full" | "malformed";
  /** Why the model, or a filter before it, gave no answer. */
  refusal?: string;
  calls: ReceivedCall[];
  /** The message in the provider's own form. It is kept only beside calls: no other turn needs it back. */
  native?: Json;
  tokens?: Tokens;
}

/** Gathers a streamed reply, in the same way for every provider. */
export class Answer {
  private readonly endpoint: Endpoint;
  private readonly request: ChatRequest;
  private readonly show: (piece: string) => void;
  private text = "";

  constructor(endpoint: Endpoint, request: ChatRequest, channel: Channel) {
    this.endpoint = endpoint;
    this.request = request;
    this.show = hidingReasoning((piece) => channel.onText(piece));
  }

  write(piece: string | null | undefined): void {
    if (!piece) return;
    this.text += piece;
    if (this.text.length > MOST_ANSWER_BYTES)
      throw new Failure("node_error", 'The reply passed 64 MB. Set "max_tokens".');
    this.show(piece);
  }

  end({ finish, refusal, calls, native, tokens }: Ending): ChatReply {
    const who = titleOf(this.endpoint);
    if (refusal) throw new Failure("node_error", `${who} refused: ${refusal}`);
    if (finish === "malformed")
      throw parseFailure(`${who} wrote a malformed reply or tool call. Add "retry: { on: [parse_error] }".`);
    if (finish === undefined) {
      throw new Failure(
        "resource_unavailable",
        `${who} stopped before it finished its reply. Add "retry" to the step.`,
        { cause: "server_error" },
      );
    }
    const reply = { text: withoutReasoning(this.text), isCut: finish !== "whole", tokens };
    if (reply.isCut) {
      const where = finish === "cut" ? '"max_tokens"' : "the end of the model's context";
      const dropped = calls.length > 0 ? ", so its tool calls were dropped" : "";
      return { ...reply, notes: [`The reply was cut at ${where}${dropped}.`] };
    }
    if (calls.length === 0)
      return { ...reply, notes: reply.text.trim() === "" ? ["The model ended its turn with no text."] : [] };
    const { spec, model } = this.endpoint;
    return {
      ...reply,
      calls: this.identified(calls),
      ...(native !== undefined && { native: { provider: spec.provider, model, message: native } }),
      notes: [],
    };
  }

  private identified(calls: ReceivedCall[]): ToolCall[] {
    const earlier = this.request.messages.flatMap((message) =>
      message.role === "assistant" ? (message.calls ?? []) : [],
    );
    const taken = new Set(earlier.map(({ id }) => id));
    return calls.map(({ id = "", name, arguments: written }) => {
      // Nine letters and digits are the only form that Mistral takes.
      for (let count = taken.size + 1; !PORTABLE_ID.test(id) || taken.has(id); count++)
        id = `call${String(count).padStart(5, "0")}`;
      taken.add(id);
      return { id, name, arguments: written.trim() === "" ? "{}" : written };
    });
  }
}
