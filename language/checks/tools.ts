import type { Node } from "../graph/graph.ts";
import { declaredNames, parametersOf, toolNamesOf } from "../graph/tools.ts";
import { findOutward, rootOf, stepsOf, type Workflow, withHolders } from "../graph/workflow.ts";
import type { Finding } from "../problems.ts";
import { derived } from "../remembered.ts";
import type { ToolUse } from "../steps/definition.ts";
import { noSuchStep, stepPath } from "./routes.ts";
import { didYouMean, quoteAll, shortlister } from "../suggest.ts";
import type { Path } from "../yaml/tree.ts";

function checkUse(agent: Node, use: ToolUse, isRepeated: boolean): Finding[] {
  const { ref, at, description, parameters } = use;
  const path = stepPath(agent, ...at, "ref");
  const tool = findOutward(agent.list, ref);
  if (!tool) return [{ code: "unknown-step", path, ...noSuchStep(rootOf(agent.list), ref) }];
  if (isRepeated)
    return [{ code: "duplicate-name", path, message: `"${ref}" is already among this agent's tools.` }];
  const { kind, typed, value } = tool.step;
  if (withHolders(agent).includes(tool))
    return [{ code: "invalid-tool", path, message: `"${ref}" would call itself.` }];
  if (typed?.definition.notATool) {
    const advice =
      kind === "AutonomousAgent"
        ? ' Put it in a workflow of its own, and write "workflow:".'
        : kind === "HumanInTheLoop"
          ? ' Use "approval", or "builtin: ask_person".'
          : "";
    return [{ code: "invalid-tool", path, message: `A step of kind ${kind} cannot be a tool.${advice}` }];
  }

  const declared = declaredNames(rootOf(agent.list));
  const findings = Object.keys(parametersOf(parameters, tool).properties ?? {})
    .filter((name) => declared.has(name))
    .map(
      (name): Finding => ({
        code: "duplicate-name",
        ...(parameters
          ? { path: stepPath(agent, ...at, "parameters", "properties", name), onKey: true }
          : { path }),
        message: `The argument "${name}" would hide the workflow's own "${name}" from "${ref}". Rename one of them.`,
      }),
    );
  if (!parameters && typed?.definition.arguments && !typed.definition.arguments(typed.data)) {
    const message = `What "${ref}" reads is in a file, so write its "parameters" here. For none, write "parameters: {}".`;
    findings.push({ code: "missing-key", path, message });
  }
  if (!(description ?? value.description ?? value.title)) {
    const addition = {
      title: "Add a description",
      path: stepPath(tool),
      keys: ["description"],
      value: `What ${ref} is for`,
    };
    findings.push({
      code: "undescribed-tool",
      path,
      addition,
      message: `The model is not told what "${ref}" is for. Give that step, or this entry, a "description".`,
    });
  }
  return findings;
}

export function checkTools(node: Node): Finding[] {
  const { tools, routes } = node.step;
  const firsts = new Map(tools.toReversed().map((use) => [use.ref, use]));
  const findings = tools.flatMap((use) => checkUse(node, use, firsts.get(use.ref) !== use));
  if (!node.isAside || routes.size === 0) return findings;
  const message =
    node.callers.length > 0
      ? "A tool's result goes back to its agent, so these routes are never taken."
      : "Nothing leads here, so these routes are never taken.";
  return [...findings, { code: "unreachable-step", path: stepPath(node, "routes"), onKey: true, message }];
}

const toolsOf = derived((owner: Node | Workflow) => {
  const { names, isComplete } = toolNamesOf("step" in owner ? [owner] : stepsOf(owner));
  return { names, isComplete, known: new Set(names), like: shortlister(names) };
});

/** A rule or a scripted turn that names no tool would silently do nothing. `owner` is one agent, or all of a workflow's. */
export function checkToolName(name: string, path: Path, owner: Node | Workflow): Finding[] {
  const { names, isComplete, known, like } = toolsOf(owner);
  if (!isComplete || known.has(name)) return [];
  const advice = names.length > 0 ? `The tools are ${quoteAll(names)}.` : "There are none.";
  return [
    { code: "unknown-tool", path, ...didYouMean(`No tool is named "${name}".`, name, like(name), advice) },
  ];
}
