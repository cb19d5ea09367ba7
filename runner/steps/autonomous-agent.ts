import { toText } from "../../language/json.ts";
import type { AutonomousStep } from "../../language/steps/autonomous-agent.ts";
import { finishTool } from "../agents/outcome.ts";
import { skillsOf, skillTool } from "../agents/skills.ts";
import { ToolLoop } from "../agents/tool-loop.ts";
import { toolboxOf } from "../agents/toolbox.ts";
import type { Executor } from "./executor.ts";

export const autonomousAgent: Executor<AutonomousStep> = {
  async run(step, context) {
    const { tools = [], skills = [], outcome: { enum: outcomes = [] } = {} } = step.agent;
    const own = [
      ...(outcomes.length > 0 ? [finishTool(outcomes)] : []),
      ...(skills.length > 0 ? [skillTool(skillsOf(skills, context))] : []),
    ];
    return new ToolLoop(step, await toolboxOf(tools, own, context), context).run();
  },
  standIn: (_step, { result = "", signal = "default" }) => ({ result, signal: toText(signal) }),
};
