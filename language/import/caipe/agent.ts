/** A CAIPE agent is a workflow of one AutonomousAgent. */
import { agentFile } from "../../starter/agent-name.ts";
import type { ToolEntry } from "../../steps/tools.ts";
import { literally } from "../../templates/literally.ts";
import type { Field } from "../field.ts";
import { accessOf } from "./access.ts";
import { liquidOf } from "./jinja.ts";
import { safeguardsOf } from "./middleware.ts";
import { modelOf } from "./resources.ts";
import type { Entry, Seed } from "./seed.ts";
import { approvalOf, gatedTools, IDENTITY_STEP, toolsOf } from "./tools.ts";

/** Only in a chat does an agent remember. The other roles are copies, each without something. */
const LACKS = { step: "memory", subagent: "memory or subagents", overridden: "memory or tools" };
type Role = "chat" | keyof typeof LACKS;

const WHOLE_CONVERSATION = { turns: 1000 };

function steeringOf(agent: Field, seed: Seed): string {
  const { translation } = seed;
  const prompt = agent.at("system_prompt");
  const text = seed.fixed(prompt);
  if (!text) translation.note("todo", agent, "The agent has no `system_prompt`. Write its `steering`.");
  if (/\b(?:read|write|edit)_file\b/.test(text ?? ""))
    translation.note(
      "todo",
      prompt,
      "The prompt names CAIPE's file tools. Give the agent FileRead and FileWrite steps.",
    );
  const names = ([name, key = "", ...rest]: string[]): string | undefined => {
    if (name !== "user" || rest.length > 0 || !["", "id", "name", "email"].includes(key)) return undefined;
    if (key !== "id")
      translation.note(
        "changed",
        prompt,
        `\`user${key && `.${key}`}\` gives the user's id, which is all that is known of them.`,
      );
    return key === "" ? "user" : "user.id";
  };
  return liquidOf(text ?? "", names, prompt, translation);
}

/** Whether running the workflow can lead back to the agent. */
function leadsTo(workflow: string, agent: Entry, seed: Seed): boolean {
  const workflows = new Set([workflow]);
  for (const id of workflows)
    for (const step of seed.workflows.get(id)?.field.at("steps").items() ?? []) {
      const first = seed.agents.get(step.at("agent_id").text() ?? "");
      const helpers = first?.field
        .at("subagents")
        .items()
        .map((one) => seed.agents.get(one.at("agent_id").text() ?? ""));
      for (const member of [first, ...(helpers ?? [])]) {
        if (member?.id === agent.id) return true;
        for (const next of member?.field.at("builtin_tools", "workflows").texts() ?? []) workflows.add(next);
      }
    }
  return false;
}

function workflowTools(agent: Entry, role: Role, seed: Seed): ToolEntry[] {
  const { translation, placeholders } = seed;
  const list = agent.field.at("builtin_tools", "workflows");
  const workflows = list.texts().flatMap((id) => {
    const workflow = seed.workflows.get(id);
    if (!workflow) return placeholders.workflow(id, list);
    const isEnabled = translation.isEnabled(workflow.field);
    if (isEnabled && (role === "chat" || !leadsTo(id, agent, seed))) return workflow.name;
    const cause = isEnabled ? "from inside a workflow, since it would call itself" : "since it is disabled";
    translation.note("dropped", list, `The agent cannot run \`${id}\` ${cause}.`);
    return [];
  });
  if (workflows.length === 0) return [];
  translation.note(
    "changed",
    list,
    "`workflows` became one tool, `run_workflow`, which waits for the output.",
  );
  const approval = approvalOf(gatedTools(agent.field, "builtin", seed), "start_workflow_run", "workflows");
  return [{ builtin: "run_workflow", workflows, approval }];
}

function subagentTools({ field }: Entry, seed: Seed): ToolEntry[] {
  const approval = approvalOf(gatedTools(field, "builtin", seed), "task");
  return field
    .at("subagents")
    .items()
    .flatMap((subagent): ToolEntry | [] => {
      const id = subagent.at("agent_id").text() ?? "";
      const target = seed.agents.get(id);
      if (target && !seed.translation.isEnabled(target.field)) {
        subagent.take();
        seed.translation.note("dropped", subagent, `The subagent \`${id}\` is disabled.`);
        return [];
      }
      const workflow = copyOf(id, "subagent", subagent.at("name").text() || `${id} subagent`, subagent, seed);
      seed.translation.note(
        "changed",
        subagent,
        `The subagent is the tool \`${workflow}\`, in place of \`task\`.`,
      );
      return { workflow, description: subagent.at("description").text() || undefined, approval };
    });
}

function identityStep({ id, field }: Entry, model: string): object {
  const about = { id, name: field.at("name").text(), description: field.at("description").text(), model };
  const template = Object.fromEntries(
    Object.entries(about).map(([key, text]) => [key, literally(text ?? "")]),
  );
  return { id: IDENTITY_STEP, kind: "Template", description: "Says which agent you are.", template };
}

function guardSteps(guardrails: object[]): object[] {
  return [
    { id: "personal_data", kind: "Guardrails", guardrails, routes: { pass: "agent", fail: "blocked" } },
    { id: "blocked", kind: "Response", status: "failed", response: "The message holds personal data." },
  ];
}

export function addAgent(entry: Entry, role: Role, seed: Seed): void {
  const { field } = entry;
  const { translation } = seed;
  const model = modelOf(field, seed);
  const { endsAtLimit, guardrails, middleware, ...limits } = safeguardsOf(field, seed);
  const isGuarded = guardrails.length > 0;
  const tools =
    role === "overridden"
      ? []
      : [
          ...toolsOf(entry, seed),
          ...(role === "subagent" ? [] : subagentTools(entry, seed)),
          ...workflowTools(entry, role, seed),
        ];
  for (const skill of field.at("skills").items())
    translation.note(
      "todo",
      skill,
      `The source lacks the text of the skill \`${skill.text()}\`. List its file under \`skills\`.`,
    );
  translation.drop(field.at("ui"), "agents have no theme here.");
  const agent = {
    model,
    steering: steeringOf(field, seed),
    prompt: isGuarded ? "{{ previous }}" : "{{ input }}",
    memory: role === "chat" ? WHOLE_CONVERSATION : undefined,
    tools: tools.length > 0 ? tools : undefined,
    ...limits,
    middleware: Object.keys(middleware).length > 0 ? middleware : undefined,
  };
  const routes = endsAtLimit ? { default: "END", max_iterations: "at_limit" } : undefined;
  const notice = `The agent stopped at its limit of ${limits.max_iterations} model calls.`;
  const steps = [
    ...(isGuarded ? guardSteps(guardrails) : []),
    { id: "agent", kind: "AutonomousAgent", title: field.at("name").text(), agent, routes },
    ...(tools.some(({ ref }) => ref === IDENTITY_STEP) ? [identityStep(entry, model)] : []),
    ...(endsAtLimit ? [{ id: "at_limit", kind: "Response", response: notice }] : []),
  ];
  const spec = { input: { type: "string" }, access: accessOf(field, seed), steps };
  translation.add(agentFile(entry.name), { kind: "Workflow", ...seed.envelope(entry), spec });
}

/** The name of the agent's workflow for use inside another, where it must not see the conversation. */
export function copyOf(
  id: string,
  role: Exclude<Role, "chat">,
  wanted: string,
  place: Field,
  seed: Seed,
): string {
  const agent = seed.agents.get(id);
  if (!agent) return seed.placeholders.workflow(id || wanted, place);
  const define = (name: string): void => {
    seed.translation.note(
      "changed",
      place,
      `\`${name}\` is a copy of \`${agent.name}\` without ${LACKS[role]}. Edit both.`,
    );
    addAgent({ ...agent, name }, role, seed);
  };
  return seed.placeholders.once(
    role,
    role === "overridden" ? `${place.file} ${place.path.join(".")}` : id,
    define,
    wanted,
  );
}
