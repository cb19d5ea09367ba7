/** A model of the editor, such as Copilot's. The extension host makes the request. */
import type { EditorMessage, EditorRefusal } from "../../../protocol/editor-models.ts";
import { Failure } from "../../failure.ts";
import { Answer } from "../answer.ts";
import type { Ask, ChatRequest } from "../chat.ts";
import { type Endpoint, titleOf } from "../endpoint.ts";
import { argumentsIn, historyOf, type Turn } from "../history.ts";
import { overflowAdvice } from "../context-size.ts";
import { offeredTool } from "../wire/tools.ts";
import { quoteAll } from "../../../language/suggest.ts";

function messageOf(turn: Turn): EditorMessage {
  if (turn.role === "user") return turn;
  const calls = turn.calls.map(({ id, name, arguments: written }, position) => {
    const { content = "", isError } = turn.results.find((result) => result.position === position) ?? {};
    // The editor's results have no mark for a failure.
    return { id, name, input: argumentsIn(written) ?? {}, result: isError ? `Error: ${content}` : content };
  });
  return { role: "assistant", content: turn.content, calls };
}

function explain(refusal: EditorRefusal, endpoint: Endpoint, request: ChatRequest): Failure {
  const who = titleOf(endpoint);
  const denied = (message: string): Failure => new Failure("resource_denied", message).at(endpoint.origin);
  if (refusal.reason === "no-model") {
    return denied(
      refusal.offered.length === 0
        ? "The editor offers no language model. Sign in to GitHub Copilot, or install an extension that provides one."
        : `The editor has no model "${endpoint.model}". It offers ${quoteAll(refusal.offered)}.`,
    );
  }
  const said = refusal.said.replace(/[^.!?]$/, "$&.");
  if (refusal.reason === "no-consent")
    return denied(
      `${who} needs your consent. Run again, and allow Agent Graph to use it when the editor asks.`,
    );
  if (refusal.reason === "quota") {
    const message = `${who} is blocked, as when a quota is used up: ${said} Wait, or use another model.`;
    return new Failure("resource_unavailable", message, { cause: "rate_limit" });
  }
  const overflow = overflowAdvice(endpoint, request, said);
  return overflow
    ? new Failure("node_error", `${who} failed: ${said} ${overflow}`)
    : new Failure("resource_unavailable", `${who} failed: ${said}`, { cause: "server_error" });
}

export const ask: Ask = async (endpoint, request, channel) => {
  if (!endpoint.askEditor) {
    const message = `${titleOf(endpoint)} belongs to the editor, so it answers only in a run that VS Code started. Run it there, or use another provider.`;
    throw new Failure("resource_unavailable", message).at(endpoint.origin);
  }
  const { reasoning, ...options } = request.sampling;
  const { system, turns } = historyOf(request.messages, endpoint);
  // The editor has no role for instructions.
  const instructions: Turn[] = system === "" ? [] : [{ role: "user", content: system }];
  const messages = [...instructions, ...turns].map(messageOf);
  const answer = new Answer(endpoint, request, channel);
  const result = await endpoint.askEditor(
    { model: endpoint.model, messages, tools: (request.tools ?? []).map(offeredTool), options },
    { signal: channel.signal, onText: (piece) => answer.write(piece) },
  );
  if ("reason" in result) throw explain(result, endpoint, request);
  // The editor does not say why a reply ended.
  const reply = answer.end({ finish: "whole", ...result });
  if (reasoning) reply.notes.push('The editor has no setting for "reasoning", so the model chose its own.');
  return reply;
};
