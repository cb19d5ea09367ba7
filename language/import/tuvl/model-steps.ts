/** The steps of v0 and v1 that ask a model. */
import { type Json, own } from "../../json.ts";
import { jsonSchema } from "../../schema/json-schema.ts";
import type { Field } from "../field.ts";
import {
  answerText,
  filesOf,
  guard,
  LENIENT_JSON,
  mockOf,
  namers,
  objectOr,
  prose,
  retryOf,
} from "./agents.ts";
import { keepAs } from "./context.ts";
import { read } from "./expression.ts";
import { type Flow, nameFor, type Step, type ToolEntry } from "./flow.ts";
import { modelNamed, unlessEmpty } from "./resources.ts";

/** tuvl shows a model the whole context. */
function attachContext(flow: Flow, step: Step): void {
  flow.needingContext.set(step, (layers) => {
    const names = layers.map(({ id, key }) => read(key ?? `steps.${id}`));
    Object.assign(step.agent as object, { context_injection: ["input", ...new Set(names)] });
  });
}

function agentSettings(flow: Flow, agent: Field): object {
  const retry = agent.at("retry");
  return {
    skills: filesOf(flow, agent.at("skills")),
    context_injection: unlessEmpty(agent.at("context_injection").texts().map(read)),
    temperature: agent.at("temperature").number(),
    max_tokens: agent.at("max_tokens").number(),
    timeout: agent.at("timeout").number(),
    retry: retryOf(retry, retry.at("on").texts(), 1),
  };
}

export function completion(flow: Flow, step: Step, source: Field): void {
  const agent = source.at("agent");
  const outcome = agent.at("outcome").exists ? agent.at("outcome") : agent.at("output");
  const [format = "json", outcomes] = [outcome.at("format").text(), outcome.at("enum").texts()];
  const map = Object.fromEntries(
    outcome
      .at("map")
      .entries()
      .map((entry) => [entry.key, entry.text() ?? ""]),
  );
  const write = outcome.at("write").text() ?? outcome.at("output_key").text();
  const signalFrom = outcomes.length > 0 ? "outcome" : outcome.at("signal_from").text();
  const isJson = format === "json" || signalFrom !== undefined;
  const [system, prompt] = [prose(flow, agent.at("system")), prose(flow, agent.at("prompt"))];
  if (
    outcomes.length > 0 ||
    ((format === "signal" || signalFrom !== undefined) && !source.at("routes", "default").exists)
  )
    delete step.routes?.default;
  Object.assign(step, {
    kind: "Agent",
    agent: {
      model: modelNamed(agent.at("model"), flow.translation),
      system,
      prompt,
      output:
        format === "text" && !isJson
          ? undefined
          : { format: isJson ? "json" : format, signal_from: signalFrom },
      ...agentSettings(flow, agent),
    },
  });
  if (isJson) attachContext(flow, step);
  const named = namers(flow, step, guard(flow, step, agent.at("guardrails"), ["{{ input }}", prompt ?? ""]));
  for (const namer of named) {
    if (!isJson) keepAs(flow, step, map.response ?? write ?? `${step.id}_result`, namer);
    else {
      if (write !== undefined) flow.keep(namer, write);
      namer.output_map = unlessEmpty(
        Object.fromEntries(Object.entries(map).map(([field, key]) => [field, nameFor(key)])),
      );
      flow.merging.set(namer, `${system ?? ""}\n${prompt ?? ""}`);
    }
  }
  if (!isJson) return;
  flow.translation.note(
    "changed",
    source,
    `The reply of \`${step.id}\` writes only the names under \`output_map\`, not every field that it has.`,
  );
  flow.mockers.set(step.id, (outputs, signal) => {
    const renamed = Object.entries(map)
      .filter(([, key]) => key in outputs)
      .map(([field, key]) => [field, outputs[key]]);
    const result = { ...objectOr(own(outputs, write ?? "")), ...outputs, ...Object.fromEntries(renamed) };
    return { [step.id]: mockOf(step, result as Json, signal) };
  });
}

export function autonomous(flow: Flow, step: Step, source: Field, siblings: Field[]): void {
  const agent = source.at("agent");
  const outcome = agent.at("outcome");
  const outcomes = outcome.at("enum").texts();
  const key = outcome.at("write").text() ?? outcome.at("output_key").text() ?? `${step.id}_result`;
  const tools = agent
    .at("tools")
    .items()
    .map((tool) => {
      const ref = tool.at("ref").text() ?? tool.text();
      const isDescribed = siblings.some(
        (sibling) => sibling.at("id").peek === ref && sibling.at("description").exists,
      );
      const description = tool.at("description").text();
      const entry: ToolEntry = {
        ref,
        // From v1 on, the step's own description wins.
        description: source.at("mode").exists && isDescribed ? undefined : description,
        parameters: jsonSchema.safeParse(tool.at("parameters").peek).success
          ? (tool.at("parameters").take() as ToolEntry["parameters"])
          : undefined,
        writes_context: tool.at("writes_context").flag() || undefined,
      };
      if (tool.at("parameters").exists && !entry.parameters)
        flow.hold(
          tool.at("parameters"),
          `The \`parameters\` of \`${ref}\` are no JSON Schema that is read here`,
          "Write them again",
        );
      flow.tools.push({ agent: step, entry, place: tool });
      return entry;
    });
  if (outcomes.length > 0) delete step.routes?.default;
  const ending = { enum: unlessEmpty(outcomes), output_key: flow.freeId(`${step.id}_answer`) };
  Object.assign(step, {
    kind: "AutonomousAgent",
    agent: {
      model: modelNamed(agent.at("model"), flow.translation),
      steering:
        prose(flow, agent.at("steering")) ??
        prose(flow, agent.at("goal")) ??
        "Complete the task with your tools.",
      steering_files: filesOf(flow, agent.at("steering_files")),
      tools: unlessEmpty(tools),
      // The answer has a name of its own here, which must not be the one that guardrails keep it from.
      outcome: key === `${step.id}_result` ? ending : ending.enum && { enum: ending.enum },
      max_iterations: agent.at("max_iterations").number(),
      token_budget: agent.at("token_budget").number(),
      ...agentSettings(flow, agent),
    },
  });
  attachContext(flow, step);
  const readsFields = new RegExp(`["\\s{]${key.replaceAll(/\W/g, ".")}\\.\\w`).test(
    JSON.stringify(siblings.map(({ peek }) => peek)),
  );
  const guarded = guard(flow, step, agent.at("guardrails"), "{{ input }}");
  for (const namer of namers(flow, step, guarded, readsFields ? LENIENT_JSON : undefined))
    keepAs(flow, step, key, namer, answerText);
  if (!readsFields)
    flow.translation.note("changed", outcome, `\`${key}\` is always text. An answer in JSON is not parsed.`);
}
