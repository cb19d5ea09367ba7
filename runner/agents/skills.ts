import { posix } from "node:path";
import { toText, valueAt } from "../../language/json.ts";
import { normalPath } from "../../language/project/files.ts";
import { parseYaml } from "../../language/yaml/parse.ts";
import type { StepContext } from "../steps/executor.ts";
import type { Tool } from "../tools/tool.ts";

export interface Skill {
  name: string;
  description: string;
  text: string;
}

/** The name and description come from the front matter, else from the path and the first line. */
function skillOf(path: string, source: string): Skill {
  const [whole = "", header = ""] = /^---\n(.*?)\n---(?:\n|$)/s.exec(source) ?? [];
  const front = parseYaml(header).documents[0]?.root.value;
  const text = source.slice(whole.length).trim();
  const { dir, name } = posix.parse(normalPath(path));
  return {
    name: toText(valueAt(front, ["name"])) || (/^skill$/i.test(name) && posix.basename(dir)) || name,
    description:
      toText(valueAt(front, ["description"])) ||
      (text.split("\n", 1)[0] ?? "").replace(/^#+\s*/, "").slice(0, 200),
    text,
  };
}

export function skillsOf(paths: string[] = [], context: StepContext): Skill[] {
  const taken = new Set<string>();
  return paths.map((path) => {
    const skill = skillOf(path, context.file(path));
    if (taken.has(skill.name)) skill.name = normalPath(path);
    taken.add(skill.name);
    return skill;
  });
}

/** Lists the skills to the model, which then pays only for those that it loads. */
export function skillTool(skills: Skill[]): Tool {
  const list = skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
  return {
    name: "load_skill",
    kind: "Skill",
    isRead: true,
    description: `Loads instructions for a kind of task. Load a skill before doing what it covers.\n${list}`,
    parameters: {
      type: "object",
      properties: { name: { type: "string", enum: skills.map(({ name }) => name) } },
      required: ["name"],
    },
    run: (args) => skills.find(({ name }) => name === args.name)?.text ?? "",
  };
}
