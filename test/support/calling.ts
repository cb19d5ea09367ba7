import { startModelServer } from "./model-server.ts";
import { kept, modelAt, project, workflow } from "./project.ts";

/** A project with an agent whose model makes one call, and then answers with what it got. */
export async function calling(tool, name, args, documents = "", files = {}) {
  const model = await kept(
    startModelServer(({ messages }) =>
      messages.at(-1).role === "tool" ? messages.at(-1).content : { calls: [{ name, args }] },
    ),
  );
  const agent = `{ steering: Help., middleware: { max_result_length: 100000 }, tools: [${tool}] }`;
  const main = workflow(`- { id: a, kind: AutonomousAgent, agent: ${agent} }`) + modelAt(model) + documents;
  return { model, ...project({ "main.agent.yaml": main, ...files }) };
}
