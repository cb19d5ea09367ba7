/** OpenAI's chat completions, with a workflow in the place of a model. */
import * as z from "zod";
import { asList, isObject, type Json, valueAt } from "../../language/json.ts";
import { parseJson } from "../../language/parse-json.ts";
import { type Snapshot, stepsIn } from "../../language/project/snapshot.ts";
import type { Turn } from "../../protocol/events.ts";
import type { DeployedWorkflow } from "../../runner/versions/deployed.ts";
import { mainOf } from "../catalog.ts";
import type { Started } from "../admission.ts";
import { Refusal } from "../refusal.ts";
import type { RunView } from "../views.ts";
import { type Exchange, type Route, route } from "./route.ts";
import { hasFailed, prepare, runWhileConnected, textOf } from "./starting.ts";
import { eventStream } from "./streams.ts";

const part = z.looseObject({ type: z.string(), text: z.string().optional() });
const message = z.looseObject({ role: z.string(), content: z.union([z.string(), z.array(part)]).nullish() });
type Message = z.infer<typeof message>;

function contentOf({ content }: Message): string {
  if (!Array.isArray(content)) return content ?? "";
  const other = content.find(({ type }) => type !== "text");
  if (other) throw new Refusal("invalid_request", `A workflow takes only text here, and no "${other.type}".`);
  return content.map(({ text }) => text).join("\n");
}

function turnsIn(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const one of messages) {
    const last = turns.at(-1);
    if (one.role === "user") turns.push({ input: contentOf(one), output: "" });
    else if (one.role === "assistant" && last) last.output += contentOf(one);
  }
  return turns;
}

/** Earlier turns that a client sends have passed none of the workflow's checks. */
function hasChecks({ versions }: DeployedWorkflow): boolean {
  const steps = versions.flatMap((one) => (one ? stepsIn(one.snapshot) : []));
  return steps.some(({ step }) => step.kind === "Guardrails" || step.kind === "Validator");
}

/** For a workflow that wants something else, the text is JSON, or the value of the one field that is needed. */
function inputFrom(text: string, { spec: { input: schema } }: Snapshot): Json {
  const properties = valueAt(schema, ["properties"]);
  const types = asList(valueAt(schema, ["type"]) ?? (properties ? "object" : "string"));
  if (types.includes("string")) return text;
  let value: Json = text;
  try {
    value = parseJson(text);
  } catch {
    // It is plain text.
  }
  if (!isObject(properties) || isObject(value)) return value;
  const [field, other] = asList(valueAt(schema, ["required"]) ?? Object.keys(properties));
  return typeof field === "string" && other === undefined ? { [field]: text } : value;
}

function usageOf({ usage }: RunView): object {
  return {
    prompt_tokens: usage?.input_tokens,
    completion_tokens: usage?.output_tokens,
    total_tokens: usage?.total_tokens,
  };
}

function failureOf(view: RunView): object {
  return { error: { code: view.error?.code, message: textOf(view), run_id: view.run_id } };
}

function headOf({ run }: Started, object: string): object {
  return { id: `chatcmpl-${run.id}`, object, created: Math.floor(run.startedAt / 1000), model: run.workflow };
}

function extrasOf({ run_id, version, status, approvals, mock }: RunView): object {
  return { agentgraph: { run_id, version, status, approvals, mock } };
}

function streamed(exchange: Exchange, started: Started, wantsUsage: boolean): Response {
  const head = headOf(started, "chat.completion.chunk");
  const chunk = (delta: object, finish_reason: string | null = null): object => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  return eventStream(exchange, async (send) => {
    let sent = "";
    let isVoid = false;
    send(chunk({ role: "assistant", content: "" }));
    const view = await runWhileConnected(exchange, started, (event) => {
      isVoid ||= event.type === "text.reset";
      if (event.type !== "text.delta" || isVoid) return;
      sent += event.text;
      send(chunk({ content: event.text }));
    });
    if (hasFailed(view)) return send(failureOf(view));
    const text = textOf(view);
    if (text.startsWith(sent)) {
      if (text !== sent) send(chunk({ content: text.slice(sent.length) }));
    } else if (isVoid || view.status !== "completed") {
      // This protocol cannot take text back.
      const broken = `The reply broke off part-way. The result is at /v1/runs/${view.run_id}.`;
      return send({ error: { code: "resource_unavailable", message: broken, run_id: view.run_id } });
    }
    send({ ...chunk({}, "stop"), ...extrasOf(view) });
    if (wantsUsage) send({ ...head, choices: [], usage: usageOf(view) });
    send("[DONE]");
  });
}

const completions = route({
  id: "createChatCompletion",
  method: "POST",
  path: "/v1/chat/completions",
  summary:
    "Run the workflow that `model` names, for OpenAI's clients. The run is cancelled if the client leaves.",
  scopes: ["agent:run"],
  startsRun: true,
  body: z.looseObject({
    model: z.string(),
    messages: z.array(message).min(1),
    stream: z.boolean().nullish(),
    stream_options: z.looseObject({ include_usage: z.boolean().optional() }).nullish(),
  }),
  answer: z.looseObject({ id: z.string(), choices: z.array(z.looseObject({ message })) }),
  media: "text/event-stream",
  async handle(exchange, { body: { model, messages, stream, stream_options } }) {
    const { http, permissions, caller } = exchange;
    const workflow = permissions.workflow(model, "use");
    const turns = turnsIn(messages);
    const affinity = JSON.stringify([caller.user, turns[0]?.input]);
    const latest = turns.pop();
    if (!latest || messages.at(-1)?.role !== "user")
      throw new Refusal("invalid_request", 'The last message must have the role "user".');
    const history = hasChecks(workflow) ? undefined : turns;
    const started = await prepare(exchange, workflow, {
      input: inputFrom(latest.input, mainOf(workflow)),
      history,
      affinity,
    });
    if (stream) return streamed(exchange, started, stream_options?.include_usage === true);
    // OpenAI's clients would otherwise run it again, writes and all.
    http.header("x-should-retry", "false");
    const view = await runWhileConnected(exchange, started);
    if (hasFailed(view)) return http.json(failureOf(view), 500);
    const choice = {
      index: 0,
      message: { role: "assistant", content: textOf(view), refusal: null },
      finish_reason: "stop",
    };
    return http.json({
      ...headOf(started, "chat.completion"),
      choices: [choice],
      usage: usageOf(view),
      ...extrasOf(view),
    });
  },
});

const models = route({
  id: "listModels",
  method: "GET",
  path: "/v1/models",
  summary: "List the workflows that the caller may run, for OpenAI's clients.",
  scopes: ["agent:run"],
  answer: z.object({ object: z.string(), data: z.array(z.looseObject({ id: z.string() })) }),
  handle: ({ http, permissions }) =>
    http.json({
      object: "list",
      data: permissions
        .workflows("use")
        .map(({ name }) => ({ id: name, object: "model", created: 0, owned_by: "agentgraph" })),
    }),
});

export const chatRoutes: Route[] = [completions, models];
