import { type Json, toText, valueAt } from "../../language/json.ts";
import { misfit } from "../../language/schema/conformance.ts";
import { type AgentStep, replyFormat } from "../../language/steps/agent.ts";
import { quoteAll } from "../../language/suggest.ts";
import { type Failure, parseFailure } from "../failure.ts";
import { parseJson } from "../../language/parse-json.ts";
import type { StepOutput } from "../steps/executor.ts";
import { choicesOf } from "./prompt.ts";
import { shortenedToWords } from "../../protocol/shorten.ts";

/** Models often put their JSON in a code fence, or write a sentence around it. */
export function jsonIn(text: string): Json | undefined {
  const between = (open: string, close: string): string =>
    text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);
  const fences = text.split("```");
  const opening = /[{[]/.exec(text)?.[0];
  const candidates = [
    text,
    fences.length === 3 ? (fences[1] ?? "").replace(/^json/i, "") : "",
    opening === "{" ? between("{", "}") : between("[", "]"),
  ];
  for (const [index, candidate] of candidates.entries()) {
    try {
      const value = parseJson(candidate);
      // In a sentence, "[1]" is a footnote.
      if (index < 2 || !/^\[[\d, ]*\]$/.test(candidate)) return value;
    } catch {
      // The next candidate may do.
    }
  }
  return undefined;
}

function quoted(text: string): string {
  return JSON.stringify(shortenedToWords(text, 120));
}

function unusable(complaint: string, advice: string): Failure {
  return parseFailure(`${complaint} ${advice}, or add "retry: { on: [parse_error] }".`);
}

/** Forgives letter case and punctuation, but never picks a word out of a sentence: "not a refund" is no refund. */
export function matchChoice(choices: string[], said: string): string | undefined {
  const bare = (text: string): string =>
    text
      .trim()
      .toLowerCase()
      .replaceAll(/^[\s"'`*]+|[\s"'`*.!]{1,20}$/g, "");
  return choices.find((choice) => choice === said) ?? choices.find((choice) => bare(choice) === bare(said));
}

function signalOf(step: AgentStep, said: string): string {
  const choices = choicesOf(step);
  const routed = Object.keys(step.routes ?? {});
  const signal = matchChoice(routed, said);
  if (signal !== undefined) return signal;
  if (routed.length === 0 || choices.includes("default")) return said.trim();
  throw unusable(
    `The model chose ${quoted(said)}, which is none of ${quoteAll(choices)}.`,
    'Route "default", make the prompt clearer',
  );
}

export function signalIn(step: AgentStep, result: Json): string | undefined {
  if (replyFormat(step) === "signal") return signalOf(step, toText(result));
  const field = step.agent.output?.signal_from;
  return field === undefined ? undefined : signalOf(step, toText(valueAt(result, field.split("."))));
}

function jsonReply(step: AgentStep, text: string, isCut: boolean): Json {
  const { schema, map = {}, signal_from } = step.agent.output ?? {};
  if (isCut) throw parseFailure('The reply was cut off before its JSON was complete. Raise "max_tokens".');
  const value = jsonIn(text);
  if (value === undefined)
    throw unusable(
      `The model's reply is not JSON: ${quoted(text)}.`,
      'Ask for JSON in the prompt, give an "output.schema"',
    );
  const fault = schema && misfit(schema, value);
  if (fault)
    throw unusable(
      `The model's reply does not fit "output.schema". ${fault}`,
      "Describe the field in the schema",
    );
  // With a schema, the author has said which fields may be left out.
  const needed = [...(schema ? [] : Object.keys(map)), ...(signal_from === undefined ? [] : [signal_from])];
  const missing = needed.find((field) => valueAt(value, field.split(".")) === undefined);
  if (missing !== undefined)
    throw unusable(
      `The model's reply has no "${missing}": ${quoted(text)}.`,
      'Require it in an "output.schema"',
    );
  return value;
}

export function readReply(step: AgentStep, { text, cut }: { text: string; cut: boolean }): StepOutput {
  const format = replyFormat(step);
  if (format === "json") {
    const result = jsonReply(step, text, cut);
    return { result, signal: signalIn(step, result) };
  }
  if (cut && text.trim() === "")
    throw parseFailure('The model used up "max_tokens" before it wrote any reply. Raise it.');
  if (format === "text") return { result: text };
  const signal = signalOf(step, toText(valueAt(jsonIn(text), ["signal"]) ?? text));
  return { result: signal, signal };
}
