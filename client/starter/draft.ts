/** New Agent's answers so far, what can be chosen, and the plan that they come to. */
import { agentName } from "../../language/starter/agent-name.ts";
import type { AgentPlan } from "../../language/starter/new-agent.ts";
import type { Offer, Offers } from "../../language/starter/offers.ts";
import type { ToolEntry } from "../../language/steps/tools.ts";
import { plain } from "../editor/escaping.ts";
import type { Choice } from "./pages.ts";

export class Draft {
  name = "";
  description = "";
  /** Empty for no team. */
  owner = "";
  visibility: "team" | "global" = "team";
  request = "What can you help me with?";
  instructions = "";
  /** An `AgentModel`, or a provider and a slash. */
  model = "default";
  /** By provider. */
  readonly modelNames = new Map<string, string>();
  temperature = "0.2";
  topP = "0.9";
  maxTokens = "1000";
  maxToolCalls = "10";
  remoteTimeout = "120";
  /** The ids of the ticked choices. */
  readonly chosen = new Set(["memory"]);
  /** By MCP connection: the only tools to offer. A server that is not here gives all of its own. */
  readonly allowed = new Map<string, Set<string>>();
}

export interface ToolChoice extends Choice {
  id: string;
  name: string;
  entry: ToolEntry;
}

type BuiltIn = NonNullable<ToolEntry["builtin"]>;

/** `run_workflow` is left out: subagents do its job. */
const BUILT_INS: Record<Exclude<BuiltIn, "run_workflow">, string> = {
  fetch_url: "Reads a public web page",
  current_datetime: "Tells the date and the time",
  user_info: "Tells who started the run",
  ask_person: "Puts a question to a person",
  read_attachment: "Reads a file attached to the run",
  wait: "Waits for a while",
};

export function choiceOf(
  id: string,
  icon: string,
  { name, description = "" }: Offer,
): Choice & { id: string } {
  return { id, label: `$(${icon}) ${plain(name)}`, description: plain(description) };
}

export function toolChoices(
  offers: Offers,
): Record<"builtin" | "mcp" | "knowledge" | "workflow" | "a2a", ToolChoice[]> {
  const choices = (key: keyof ToolEntry, icon: string, among: Offer[]): ToolChoice[] =>
    among.map((offer) => ({
      ...choiceOf(`${key}:${offer.name}`, icon, offer),
      name: offer.name,
      entry: { [key]: offer.name },
    }));
  const builtIns = Object.entries(BUILT_INS).map(([name, description]) => ({ name, description }));
  return {
    builtin: choices("builtin", "tools", builtIns),
    mcp: choices("mcp", "plug", offers.mcp),
    knowledge: choices("knowledge", "book", offers.knowledge),
    workflow: choices("workflow", "type-hierarchy-sub", offers.workflows),
    a2a: choices("a2a", "remote", offers.a2a),
  };
}

export function chosenTools({ chosen }: Draft, offers: Offers): ToolChoice[] {
  return Object.values(toolChoices(offers)).flatMap((choices) => choices.filter(({ id }) => chosen.has(id)));
}

export function planOf(draft: Draft, offers: Offers): AgentPlan {
  const { chosen, description, request, instructions, model, owner, visibility } = draft;
  const number = (
    key: "temperature" | "topP" | "maxTokens" | "maxToolCalls" | "remoteTimeout",
  ): number | undefined => (chosen.has(key) ? Number(draft[key]) : undefined);
  const allowedOf = ({ mcp }: ToolEntry): string[] | undefined => {
    const names = mcp === undefined ? undefined : draft.allowed.get(mcp);
    return names && [...names];
  };
  return {
    name: agentName(draft.name),
    description,
    access: owner === "" ? undefined : { owner, visibility },
    request,
    instructions,
    model: model + (draft.modelNames.get(model) ?? ""),
    temperature: number("temperature"),
    topP: number("topP"),
    maxTokens: number("maxTokens"),
    tools: chosenTools(draft, offers).map(({ id, entry }) => ({
      ...entry,
      allow: allowedOf(entry),
      timeout: entry.a2a === undefined ? undefined : number("remoteTimeout"),
      approval: (chosen.has("approvals") && chosen.has(`approve:${id}`)) || undefined,
    })),
    sources: offers.sources.filter((path) => chosen.has(`source:${path}`)),
    skills: offers.skills.filter((path) => chosen.has(`skill:${path}`)),
    remembers: chosen.has("memory"),
    masksPersonalData: chosen.has("mask"),
    maxToolCalls: number("maxToolCalls"),
  };
}
