/** The v2 engines that ask a model: `llm`, `loop` and `decide`. */
import { type Json, toText } from "../../json.ts";
import { literally } from "../../templates/literally.ts";
import type { Field } from "../field.ts";
import { answerText, filesOf, guard, LENIENT_JSON, mockOf, namers, prose } from "./agents.ts";
import {
  callSettings,
  type Contract,
  contractOf,
  type Engine,
  keysOf,
  nameFields,
  nameResult,
  valuesOf,
} from "./contract.ts";
import { read } from "./expression.ts";
import {
  caseOf,
  chosenIn,
  type Flow,
  isFailure,
  nameFor,
  type Routes,
  type Step,
  type ToolEntry,
} from "./flow.ts";
import { mcpConnection } from "./http.ts";
import { limitsSearch, modelNamed, unlessEmpty } from "./resources.ts";
import { objectOf } from "./types.ts";

function agentSettings(flow: Flow, contract: Contract): object {
  const { block, inputs } = contract;
  const memory = block.at("memory");
  if (memory.exists)
    flow.translation.note(
      "changed",
      memory,
      "The memory is the session's latest turns, not a collection that is searched.",
    );
  for (const key of ["stream_tokens", "stream_field"]) block.at(key).take();
  return {
    context_injection: keysOf(inputs).map(read),
    skills: filesOf(flow, block.at("skills")),
    memory: memory.exists ? { turns: memory.at("window").number() ?? 5 } : undefined,
    ...callSettings(contract),
  };
}

/** The signals that the model chooses among. With only one there is no choice, and its route becomes `default`. */
function outcomesOf({ routes = {} }: Step): string[] {
  const [first, ...others] = chosenIn(routes);
  if (first === undefined) return [];
  if (others.length > 0) return [first, ...others];
  const target = routes[first] ?? [];
  delete routes[first];
  routes.default = target;
  return [];
}

export const llm: Engine = (flow, step, contract) => {
  const { source, block, inputs, outputs } = contract;
  const outcomes = outcomesOf(step);
  const schema =
    outcomes.length === 0
      ? outputs
      : {
          ...outputs,
          properties: { ...outputs.properties, outcome: { type: "string", enum: outcomes } },
          required: [...(outputs.required ?? []), "outcome"],
        };
  Object.assign(step, {
    kind: "Agent",
    agent: {
      model: modelNamed(block.at("model"), flow.translation),
      system: prose(flow, block.at("system")),
      prompt: prose(flow, block.at("prompt")),
      output: { schema, signal_from: outcomes.length > 0 ? "outcome" : undefined },
      max_tokens: source.at("budget", "max_tokens").number(),
      ...agentSettings(flow, contract),
    },
  });
  if (step.routes?.budget_exceeded === step.routes?.parse_error) delete step.routes?.budget_exceeded;
  nameFields(flow, namers(flow, step, guard(flow, step, source.at("guardrails"), valuesOf(inputs))), outputs);
  flow.mockers.set(step.id, (given, signal) => ({
    [step.id]: mockOf(
      step,
      given,
      signal === "budget_exceeded"
        ? "parse_error"
        : outcomes.length > 0 || isFailure(signal)
          ? signal
          : "default",
    ),
  }));
};

function toolOf(flow: Flow, step: Step, tool: Field, siblings: Field[]): ToolEntry | [] {
  const approval = tool.at("approval");
  if (approval.exists) flow.approvers.push(approval.at("required_group"));
  const when = approval.at("when").exists ? flow.expressions.expression(approval.at("when")) : undefined;
  approval.text();
  const [ref, workflow, knowledge] = ["agent", "workflow", "collection"].map((key) => tool.at(key).text());
  if (knowledge !== undefined && limitsSearch(tool)) {
    tool.take();
    flow.translation.note(
      "todo",
      tool,
      "A search cannot be limited by `filter` or `scope` here, so this tool was left out.",
    );
    return [];
  }
  const target = siblings.find((sibling) => sibling.at("id").peek === ref);
  const entry: ToolEntry = {
    ref,
    workflow,
    knowledge,
    mcp: tool.at("mcp").exists ? mcpConnection(flow, tool.at("mcp")) : undefined,
    allow: tool.at("mcp").exists ? tool.at("allow").texts() : undefined,
    limit: tool.at("top_k").number(),
    parameters: ref === undefined || !target ? undefined : contractOf(target).inputs,
    // In tuvl a person decides on a call, and cannot change it.
    approval: approval.exists && approval.peek !== false ? { when, editable: false } : undefined,
  };
  flow.tools.push({ agent: step, entry, place: tool });
  return entry;
}

/** There is one bound for all of an agent's tools, so the least of the source's is taken. */
function callsPerTool(flow: Flow, tools: Field[]): number | undefined {
  const bounds = tools.map((tool) => tool.at("max_calls").number());
  const least = Math.min(...bounds.map((bound) => bound ?? Infinity));
  const [first] = tools;
  if (first && least < Infinity && bounds.some((bound) => bound !== least))
    flow.translation.note(
      "changed",
      first,
      `\`max_calls\` holds for all tools alike: each may be called ${least === 1 ? "once" : `${least} times`}.`,
    );
  return least < Infinity ? least : undefined;
}

export function loop(flow: Flow, step: Step, contract: Contract, siblings: Field[]): void {
  const { source, block, inputs, outputs } = contract;
  const budget = source.at("budget");
  const outcomes = outcomesOf(step);
  const [only, other] = Object.values(outputs.properties);
  const isText = !only || (!other && only.type === "string" && !only.enum);
  const shape = other ? outputs : only;
  const demand = isText
    ? ""
    : `\n\nGive your final answer as JSON${unlessEmpty(shape ?? {}) ? ` that fits this JSON Schema: ${literally(JSON.stringify(shape))}` : "."}`;
  const tools = block.at("tools").items();
  const middleware = {
    max_tool_calls: budget.at("max_tool_calls").number(),
    max_calls_per_tool: callsPerTool(flow, tools),
  };
  if (budget.at("timeout").exists)
    flow.translation.note(
      "changed",
      budget,
      `The timeout of \`${step.id}\` holds for each turn, not for the whole loop.`,
    );
  flow.supervisors.push(block.at("supervisor"));
  Object.assign(step, {
    kind: "AutonomousAgent",
    agent: {
      model: modelNamed(block.at("model"), flow.translation),
      steering: (prose(flow, block.at("steering")) ?? "").trimEnd() + demand,
      tools: unlessEmpty(tools.flatMap((tool) => toolOf(flow, step, tool, siblings))),
      outcome: outcomes.length > 0 ? { enum: outcomes } : undefined,
      max_iterations: budget.at("max_iterations").number(),
      token_budget: budget.at("max_tokens").number(),
      middleware: (middleware.max_tool_calls ?? middleware.max_calls_per_tool) ? middleware : undefined,
      ...agentSettings(flow, contract),
    },
  });
  const reader = other
    ? { kind: "Template" as const, template: "{{ previous | parse_json }}" }
    : LENIENT_JSON;
  const named = namers(
    flow,
    step,
    guard(flow, step, source.at("guardrails"), valuesOf(inputs)),
    isText ? undefined : reader,
  );
  if (other) nameFields(flow, named, { ...outputs, required: [] });
  else nameResult(flow, step, named, outputs);
  flow.mockers.set(step.id, (given, signal) => ({
    [step.id]: mockOf(
      step,
      answerText(other ? given : Object.values(given)[0]),
      outcomes.length > 0 || isFailure(signal) ? signal : "default",
    ),
  }));
}

export const decide: Engine = (flow, step, contract) => {
  const { source, block, inputs, outputs } = contract;
  const { translation, expressions } = flow;
  const [key = "choice"] = keysOf(outputs);
  const choices = ((outputs.properties[key]?.enum ?? []) as Json[]).map(toText);
  const written = block.at("rules");
  const artifact = typeof written.peek === "string" ? flow.catalog.artifact(written)?.spec : undefined;
  artifact?.at("type").take();
  const rules = (
    typeof written.peek === "string" ? (artifact?.at("rules").items() ?? []) : written.items()
  ).map((rule) => ({
    when: expressions.expression(rule.at("when")),
    signal: rule.at("then").text() ?? "",
  }));
  const routes = step.routes ?? {};
  const routesFor = (signals: string[]): Routes =>
    Object.fromEntries(
      Object.entries(routes).filter(([signal]) => signals.includes(signal) || signal === "error"),
    );
  const signals = rules.map(({ signal }) => signal);
  const isComplete = rules.some(({ when }) => when === "true");
  const isShadow = block.at("shadow").flag() ?? block.at("model", "shadow").flag();
  if (isShadow || isComplete) translation.drop(block.at("model"), "it could not change the decision.");
  const asksModel = block.at("model").exists && !isShadow && !isComplete;

  const own = routesFor(signals);
  Object.assign(step, {
    kind: "Router",
    cases: rules.map(({ when, signal }) => caseOf(when, signal)),
    routes: own,
  });
  flow.keep(step, key);
  flow.mockers.set(step.id, (given, signal) => ({
    [step.id]: mockOf(step, undefined, signal === "default" ? toText(given[key]) : signal),
  }));
  if (!asksModel) {
    source.at("budget").take();
    if (!isComplete)
      own.default = routes.error ?? flow.failing(step, "undecided", `No rule of ${step.id} holds.`);
    return;
  }
  const least = block.at("model", "min_confidence").number() ?? 0;
  const schema = objectOf([
    ["choice", { type: "string", enum: choices }, true],
    ["confidence", { type: "number", minimum: 0, maximum: 1 }, true],
  ]);
  const agent = {
    model: modelNamed(block.at("model", "ref"), translation),
    prompt: `${literally(step.description ?? `Choose the ${key}`)}\n\nGive your choice, and your confidence in it from 0 to 1.`,
    context_injection: keysOf(inputs).map(read),
    output: { schema },
    ...callSettings(contract),
  };
  const asking =
    rules.length > 0
      ? flow.beside(step, "model", { kind: "Agent", agent, routes: {} })
      : Object.assign(step, { kind: "Agent", cases: undefined, output_key: undefined, agent });
  if (asking !== step) own.default = asking.id;
  asking.output_map = { choice: nameFor(key) };
  const cases = [
    caseOf(`previous.confidence < ${least}`, "low_confidence"),
    ...choices.map((choice, index) =>
      caseOf(index < choices.length - 1 ? `previous.choice == ${JSON.stringify(choice)}` : "true", choice),
    ),
  ];
  const chosen = flow.beside(asking, "choice", {
    kind: "Router",
    cases,
    routes: routesFor([...choices, "low_confidence"]),
  });
  asking.routes = { ...routesFor([]), default: chosen.id };
  translation.note(
    "changed",
    block.at("model"),
    "A chat model makes this decision, and the confidence is its own estimate.",
  );
  flow.mockers.set(step.id, (given, signal) => {
    const choice = choices.includes(signal) ? signal : (given[key] ?? choices[0] ?? "");
    const mock = mockOf(
      asking,
      { choice, confidence: signal === "low_confidence" ? 0 : 1 },
      isFailure(signal) ? signal : "default",
    );
    return { [step.id]: { signal: "default" }, [asking.id]: mock };
  });
};
