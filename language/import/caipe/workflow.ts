/** A CAIPE workflow runs agents one after the other. */
import { agentFile, agentName } from "../../starter/agent-name.ts";
import { freeName } from "../../suggest.ts";
import type { Field } from "../field.ts";
import { accessOf } from "./access.ts";
import { copyOf } from "./agent.ts";
import { liquidOf, type Names } from "./jinja.ts";
import type { Entry, Seed } from "./seed.ts";

const USUAL_ATTEMPTS = 3;

/** `earlier` are the ids of the steps before. One that was skipped has no output. */
function namesAfter(earlier: string[]): Names {
  const outputOf = (id: string | undefined): string | undefined => id && `(steps.${id} | default: "")`;
  return (path) => {
    const name = path.join(".");
    if (name === "user_context") return "input";
    if (name === "previous_output") return outputOf(earlier.at(-1));
    const index = /^steps\.(\d+)\.output$/.exec(name)?.[1];
    return index && outputOf(earlier[Number(index)]);
  };
}

function idsOf(steps: Field[]): string[] {
  const ids = new Set<string>();
  for (const step of steps) {
    const words = agentName(step.at("display_text").text() ?? "").replaceAll(/\p{M}/gu, "");
    ids.add(freeName(/^[a-z][a-z\d-]*$/.test(words) ? words : `step-${ids.size + 1}`, ids));
  }
  return [...ids];
}

function stepsOf(step: Field, index: number, ids: string[], seed: Seed): object[] {
  const { translation } = seed;
  const [id = "", next = "END"] = ids.slice(index, index + 2);
  const [agent = "", prompt] = [step.at("agent_id").text(), step.at("prompt")];
  if (step.at("type").peek === "step") step.at("type").take();
  const override = step.at("config_override");
  // It may take tools from the agent, so this step gets a copy of its own that has none.
  const isOverridden = override.unread().length > 0;
  const workflow = isOverridden
    ? copyOf(agent, "overridden", `${agent} ${id}`, step, seed)
    : copyOf(agent, "step", `${agent} step`, step, seed);
  if (isOverridden) {
    override.take();
    const message = `\`config_override\` is not applied, so \`${id}\` has no tools. Write its settings, and the tools that it leaves, in ${agentFile(workflow)}.`;
    translation.note("todo", override, message);
  }
  const subflow = {
    workflow,
    input: liquidOf(seed.fixed(prompt) ?? "", namesAfter(ids.slice(0, index)), prompt, translation),
  };
  const own = { id, kind: "Subflow", title: step.at("display_text").text(), subflow };
  const policy = step.at("on_error").text()?.toLowerCase() ?? "abort";
  if (policy === "skip") return [{ ...own, routes: { default: next, error: next } }];
  if (policy !== "retry") {
    if (policy !== "abort")
      translation.note("changed", step.at("on_error"), "`on_error` is unknown, and is read as `abort`.");
    return [{ ...own, routes: { default: next } }];
  }
  const [attempts, failed] = [step.at("retry", "max_attempts").number() ?? USUAL_ATTEMPTS, `${id}_failed`];
  return [
    { ...own, max_visits: attempts, routes: { default: next, error: id, exhausted: failed } },
    { id: failed, kind: "Response", status: "failed", response: `"${id}" failed ${attempts} times.` },
  ];
}

export function addWorkflow(entry: Entry, seed: Seed): void {
  const { field, name } = entry;
  const written = field.at("steps").items();
  const ids = idsOf(written);
  if (written.length === 0) seed.translation.note("todo", field, `\`${name}\` has no steps. Write some.`);
  if (written.length > 1) {
    const message =
      "The steps share no files. A prompt that expects one should read an earlier step's result, as `{{ steps.<id> }}`.";
    seed.translation.note("changed", field, message);
  }
  const spec = {
    input: { type: "string", default: "" },
    access: accessOf(field, seed),
    steps: written.flatMap((step, index) => stepsOf(step, index, ids, seed)),
  };
  seed.translation.add(agentFile(name), { kind: "Workflow", ...seed.envelope(entry), spec });
}
