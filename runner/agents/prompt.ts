import { type Json, toText } from "../../language/json.ts";
import type { JsonSchema } from "../../language/schema/json-schema.ts";
import { typeAt } from "../../language/schema/types.ts";
import { type AgentStep, agent as definition, replyFormat } from "../../language/steps/agent.ts";
import { chosenSignals } from "../../language/steps/definition.ts";
import { evaluateExpression, type Names, renderText } from "../../language/templates/render.ts";
import { compileTemplate } from "../../language/templates/template.ts";
import type { Message, ReplyForm } from "../models/chat.ts";
import { GUARDED_INPUT } from "../../language/names.ts";
import { type AgentSettings, DEFAULT_MEMORY_TURNS } from "../../language/steps/agent-fields.ts";
import type { StepContext } from "../steps/executor.ts";
import { skillsOf } from "./skills.ts";

/** The fence is longer than any run of backticks inside, so the data cannot close it. */
export function fenced(label: string, value: Json | undefined): string {
  const text = toText(value);
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = "`".repeat(longest + 1);
  return `${label}, as data:\n${fence}\n${text}\n${fence}`;
}

function attachments(agent: AgentSettings, names: Names): string[] {
  if (agent.context_injection)
    return agent.context_injection.map((name) => fenced(name, evaluateExpression(name, names)));
  if (agent.prompt !== undefined && compileTemplate(agent.prompt).reads.length > 0) return [];
  const [input, previous] = [
    toText(names.get(GUARDED_INPUT) ?? names.get("input")),
    toText(names.get("previous")),
  ];
  return [
    ...(input === "" && agent.prompt !== undefined ? [] : [fenced("The input", input)]),
    ...(previous === input || previous === "" ? [] : [fenced("The previous step's result", previous)]),
  ];
}

/** The signals that the model may choose among. */
export function choicesOf(step: AgentStep): string[] {
  return [...chosenSignals(step, definition), ...(step.routes?.default === undefined ? [] : ["default"])];
}

function withField(schema: JsonSchema, [key, ...inner]: string[], field: JsonSchema): JsonSchema {
  if (key === undefined) return { ...schema, ...field };
  const properties = { ...schema.properties, [key]: withField(schema.properties?.[key] ?? {}, inner, field) };
  return { ...schema, type: "object", properties };
}

/** The author's schema, or failing that the fields that the step reads, with a routed value for the signal. */
export function sampleSchema(step: AgentStep, signal = chosenSignals(step, definition)[0]): JsonSchema {
  const { schema, map = {}, signal_from } = step.agent.output ?? {};
  let sample: JsonSchema = schema ?? { type: "object" };
  if (!schema) for (const field of Object.keys(map)) sample = withField(sample, field.split("."), {});
  if (signal_from === undefined || signal === undefined) return sample;
  const path = signal_from.split(".");
  const { type, enum: values } = typeAt(sample, path) ?? {};
  const isLiteral = type === "boolean" || type === "integer" || type === "number";
  const value =
    values?.find((one) => toText(one) === signal) ??
    (isLiteral && /^(?:true|false|-?[\d.]+)$/.test(signal) ? (JSON.parse(signal) as Json) : signal);
  return withField(sample, path, { const: value });
}

export function formOf(step: AgentStep): ReplyForm {
  const format = replyFormat(step);
  if (format === "signal") return { type: "choice", choices: choicesOf(step) };
  return format === "json"
    ? { type: "json", schema: step.agent.output?.schema, sample: sampleSchema(step) }
    : { type: "text" };
}

function instruction(step: AgentStep, form: ReplyForm): string {
  const oneOf = (choices: string[]): string => `exactly one of: ${choices.join(", ")}`;
  if (form.type === "text") return "";
  if (form.type === "choice") {
    const otherwise = form.choices.includes("default") ? " Choose default only if no other fits." : "";
    return form.choices.length === 0 ? "" : `Answer with ${oneOf(form.choices)}.${otherwise}`;
  }
  const { map = {}, signal_from } = step.agent.output ?? {};
  const fields = Object.keys(map).map((field) => `"${field}"`);
  const choices = choicesOf(step);
  return [
    "Answer with JSON and nothing else.",
    form.schema
      ? `It must fit this JSON Schema: ${JSON.stringify(form.schema)}`
      : fields.length > 0 && `Include ${fields.join(", ")}.`,
    signal_from !== undefined &&
      chosenSignals(step, definition).length > 0 &&
      !choices.includes("default") &&
      `"${signal_from}" is ${oneOf(choices)}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function paragraphs(parts: string[]): string {
  return parts.filter((part) => part !== "").join("\n\n");
}

export function userMessage(agent: AgentSettings, names: Names): Message {
  return {
    role: "user",
    content: paragraphs([renderText(agent.prompt ?? "", names), ...attachments(agent, names)]),
  };
}

/** The latest turns of the agent's conversation, each whole. Their tool calls make sense only to a model that has tools. */
export function recalled({ memory }: AgentSettings, context: StepContext, withTools: boolean): Message[] {
  const turns = memory ? context.memory(memory.key ?? "").slice(-(memory.turns ?? DEFAULT_MEMORY_TURNS)) : [];
  return turns.flatMap(({ input, exchanges = [], output }): Message[] => [
    { role: "user", content: input },
    ...(withTools ? (exchanges as Message[]) : []),
    { role: "assistant", content: output },
  ]);
}

export function messagesOf(step: AgentStep, form: ReplyForm, context: StepContext): Message[] {
  const { agent } = step;
  // With no tool to load them by, a plain agent is given its skills whole.
  const skills = skillsOf(agent.skills, context).map(({ text }) => text);
  const system = paragraphs([
    renderText(agent.system ?? "", context.names),
    ...skills,
    instruction(step, form),
  ]);
  const conversation = [...recalled(agent, context, false), userMessage(agent, context.names)];
  return system === "" ? conversation : [{ role: "system", content: system }, ...conversation];
}
