import { toText } from "../../language/json.ts";
import { askAgent, describeAgent } from "../a2a/calls.ts";
import type { AgentSummary } from "../a2a/remote-agent.ts";
import type { StepContext } from "../steps/executor.ts";
import type { Tool } from "./tool.ts";

function descriptionOf({ name, description, skills }: AgentSummary): string {
  const listed = skills.map((skill) => `- ${skill.name}: ${skill.description}`);
  const opening = `Asks the agent "${name}". ${description}`.trim();
  return [opening, ...(listed.length > 0 ? ["Its skills:", ...listed] : [])].join("\n");
}

/** A remote agent as a tool, named after its connection. Its card describes it, unless the author has. */
export async function a2aTool(
  { description, ...settings }: { connection: string; description?: string; timeout?: number },
  context: StepContext,
): Promise<Tool> {
  const message = {
    type: "string",
    description: "The whole request. The agent sees nothing else of this conversation, nor earlier messages.",
  };
  return {
    kind: "A2A",
    name: settings.connection,
    description: description ?? descriptionOf(await describeAgent(settings, context)),
    parameters: {
      type: "object",
      properties: { message },
      required: ["message"],
      additionalProperties: false,
    },
    isRead: false,
    run: (args, callContext) => askAgent(settings, toText(args.message), callContext),
  };
}
