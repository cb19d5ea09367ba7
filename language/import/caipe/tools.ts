/** An agent's MCP servers, built-in tools, knowledge and remote agents. */
import { isObject } from "../../json.ts";
import { agentFile } from "../../starter/agent-name.ts";
import type { ToolEntry } from "../../steps/tools.ts";
import type { Field } from "../field.ts";
import type { Entry, Seed } from "./seed.ts";

export const IDENTITY_STEP = "self_identity";
type Approval = ToolEntry["approval"];

/** From the widest to the narrowest. The last is for a call that may only be rejected. */
const APPROVALS: Approval[] = [true, { editable: false }, { approvers: ["agentgraph:nobody"], timeout: 1 }];

function isByName({ peek }: Field): boolean {
  return isObject(peek) && !("allowed_decisions" in peek);
}

/** The tools of a server, or of `builtin`, that a person decides on. `*` is all of them. */
export function gatedTools(agent: Field, server: string, { translation }: Seed): Map<string, Approval> {
  // A rule in any other shape than one for each server, or for each tool, is taken to cover them all.
  const all = agent.at("interrupt_on");
  const rules = isByName(all) ? all.at(server) : all;
  const isByTool = isByName(rules);
  const gated = new Map<string, Approval>();
  for (const rule of isByTool ? rules.entries() : rules.exists ? [rules] : []) {
    if (rule.flag() === false || (rule === all && JSON.stringify(all.peek) === "[]")) continue;
    const decisions = rule.at("allowed_decisions").texts();
    const may = (decision: string): boolean => decisions.length === 0 || decisions.includes(decision);
    if (!may("reject")) translation.note("changed", rule, `A call of \`${rule.key}\` may also be rejected.`);
    gated.set(isByTool ? rule.key : "*", APPROVALS[may("edit") ? 0 : may("approve") ? 1 : 2]);
  }
  return gated;
}

/** The narrowest of the rules for a tool that goes by any of these names. */
export function approvalOf(gated: Map<string, Approval>, ...names: string[]): Approval {
  return APPROVALS.findLast((approval) => ["*", ...names].some((name) => gated.get(name) === approval));
}

function approvalOfAll(gated: Map<string, Approval>): Approval {
  return approvalOf(gated, ...gated.keys());
}

function serverTools(grant: Field, agent: Field, seed: Seed): ToolEntry[] {
  const { translation, servers, placeholders } = seed;
  const [id, server] = [grant.key, servers.get(grant.key)];
  // Anything that is neither `true` nor a list grants nothing.
  if (!Array.isArray(grant.peek) && grant.flag() !== true) return [];
  if (server && !translation.isEnabled(server.field)) {
    translation.drop(grant, "the server is disabled.");
    return [];
  }
  const mcp = server?.name ?? placeholders.connection("mcp", id, grant);
  const gated = gatedTools(agent, id, seed);
  const message = `The model sees the tools of \`${id}\` without the prefix \`${id}_\`, and up to 20,000 characters of a result. Those not marked read-only need a run that allows side effects.`;
  translation.note("changed", grant, message);
  if (!Array.isArray(grant.peek) || grant.peek.length === 0) {
    if (gated.size > 0 && !gated.has("*"))
      translation.note(
        "changed",
        grant,
        `Every tool of \`${id}\` needs approval. List them under \`allow\` to ask for some only.`,
      );
    return [{ mcp, approval: approvalOfAll(gated) }];
  }
  const groups = Map.groupBy(grant.texts(), (name) => approvalOf(gated, name, `${id}_${name}`));
  return [...groups].map(([approval, allow]) => ({ mcp, allow, approval }));
}

/** Undefined where its list of domains lets nothing through. */
function fetching(tool: Field, { translation }: Seed): ToolEntry | undefined {
  const written = tool.at("allowed_domains");
  const domains = (written.exists ? written.texts() : ["*"])
    .flatMap((list) => list.split(","))
    .flatMap((domain) => domain.trim().toLowerCase() || []);
  const mayBePrivate = tool.key === "curl" && tool.at("allow_non_public_urls").flag() === true;
  if (domains.length === 0) {
    translation.drop(tool, "no domain is allowed.");
    return undefined;
  }
  if (domains.includes("*")) {
    if (mayBePrivate)
      translation.note("changed", tool, "Private hosts are reached only once `allow` names them.");
    return { builtin: "fetch_url" };
  }
  const allow = domains.flatMap((domain) => (domain.startsWith("*.") ? [domain.slice(2), domain] : domain));
  return { builtin: "fetch_url", allow: [...new Set(allow)], public_only: mayBePrivate ? undefined : true };
}

function builtInTool(tool: Field, seed: Seed): ToolEntry | undefined {
  const { translation } = seed;
  switch (tool.key) {
    case "fetch_url":
      return fetching(tool, seed);
    case "curl": {
      translation.note("changed", tool, "`curl` became `fetch_url`, which only sends GET.");
      const entry = fetching(tool, seed);
      return entry && { ...entry, https_only: tool.at("https_only").flag() !== false || undefined };
    }
    case "current_datetime":
      return { builtin: "current_datetime" };
    case "user_info":
      translation.note("changed", tool, "`user_info` gives the user's id alone.");
      return { builtin: "user_info" };
    case "self_identity":
    case "agent_info":
      return { ref: IDENTITY_STEP };
    case "wait":
    case "sleep":
      return { builtin: "wait", timeout: tool.at("max_seconds").number() ?? 300 };
    case "request_user_input":
      translation.note(
        "changed",
        tool,
        "`request_user_input` became `ask_person`, which asks one question at a time.",
      );
      return { builtin: "ask_person" };
    default:
      translation.drop(tool, "there is no such tool here.");
      return undefined;
  }
}

function builtInTools(agent: Field, seed: Seed): ToolEntry[] {
  const gated = gatedTools(agent, "builtin", seed);
  const tools = agent
    .at("builtin_tools")
    .entries()
    .flatMap((tool): ToolEntry | [] => {
      if (tool.key === "workflows") return [];
      const isReplaced = tool.key === "sleep" && agent.at("builtin_tools", "wait").exists;
      if (isReplaced || (tool.at("enabled").flag() ?? tool.flag()) !== true) {
        tool.take();
        return [];
      }
      const entry = builtInTool(tool, seed);
      // Asking a person is the interruption itself.
      if (!entry || entry.builtin === "ask_person") return entry ?? [];
      const aliases = [
        ["wait", "sleep"],
        ["self_identity", "agent_info"],
      ].find((names) => names.includes(tool.key));
      return { ...entry, approval: approvalOf(gated, ...(aliases ?? [tool.key])) };
    });
  // A tool may be there under both of its names.
  return [...new Map(tools.map((tool) => [JSON.stringify(tool), tool])).values()];
}

/** Nothing here narrows what a server searches, and a server's name does not say whether it searches at all. */
function holdBack(tools: ToolEntry[], grant: Field, { name }: Entry, { translation }: Seed): void {
  if (tools.length === 0) return;
  const entries = tools.map((tool) => `\`- ${JSON.stringify(tool)}\``).join(" and ");
  const message = `\`${grant.key}\` is off, since it may search beyond the agent's data sources and collections. If it does not, add ${entries} to \`tools\` in ${agentFile(name)}.`;
  translation.note("todo", grant, message);
}

export function toolsOf(entry: Entry, seed: Seed): ToolEntry[] {
  const { field: agent } = entry;
  const { placeholders, translation } = seed;
  const scopes = [agent.at("datasource_ids"), agent.at("rag_collection_ids")].filter(({ exists }) => exists);
  const grants = agent.at("allowed_tools").entries();
  const granted = grants.flatMap((grant) => {
    const tools = serverTools(grant, agent, seed);
    if (scopes.length === 0) return tools;
    holdBack(tools, grant, entry, seed);
    return [];
  });
  const knowledge = scopes.flatMap((scope) =>
    scope.texts().map((id) => {
      // Its searches went through one of its servers.
      const asked = grants.map(({ key }) => approvalOfAll(gatedTools(agent, key, seed)));
      const approval = APPROVALS.findLast((one) => asked.includes(one));
      if (approval)
        translation.note("changed", scope, "A search needs approval, as some of the agent's MCP tools do.");
      return { knowledge: placeholders.knowledge(id, scope), approval };
    }),
  );
  const remote = agent.at("allowed_remote_agents");
  const agents = remote.texts().map((id) => ({
    a2a: placeholders.connection("a2a", id, remote),
    timeout: agent.at("remote_agent_timeouts", id).number(),
    approval: approvalOfAll(gatedTools(agent, id, seed)),
  }));
  return [...granted, ...builtInTools(agent, seed), ...knowledge, ...agents];
}
