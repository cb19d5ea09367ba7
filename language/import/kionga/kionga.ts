import { agentFile } from "../../starter/agent-name.ts";
import type { Field } from "../field.ts";
import type { Importer } from "../importer.ts";
import { holdsDocument } from "../marks.ts";
import { Placeholders } from "../placeholders.ts";
import { importCases, type Tested } from "./cases.ts";
import { readGraph } from "./graph.ts";
import { Templates } from "./templates.ts";
import { workflowOf } from "./workflow.ts";

/** A starter template wraps its graph. */
function graphIn(root: Field): Field {
  return root.at("graph").exists ? root.at("graph") : root;
}

function isGraph(root: Field): boolean {
  const graph = graphIn(root);
  const ends = graph
    .at("nodes")
    .items()
    .filter((node) => ["input", "output"].includes(node.at("kind").peek as string));
  const isWired = graph
    .at("edges")
    .items()
    .every((edge) => edge.at("from").exists || edge.at("to").exists);
  return graph.at("name").exists && Array.isArray(graph.at("edges").peek) && ends.length > 0 && isWired;
}

function recognises(path: string, text: string): boolean {
  const isLikely =
    /\.json$/i.test(path) && text.includes('"nodes"') && /"kind"\s*:\s*"(?:in|out)put"/.test(text);
  return isLikely && holdsDocument(text, isGraph, /"from_port"|"schema_version"/.test(text));
}

export const kionga: Importer = {
  name: "Kionga",
  recognises,
  async translate(source, translation) {
    const roots: Field[] = [];
    for (const file of source.files.filter((path) => /\.json$/i.test(path)))
      if (recognises(file, await source.text(file))) roots.push(...(await source.documents(file)));
      else translation.note("dropped", { file }, "It is not a Kionga graph.");

    const placeholders = new Placeholders(translation);
    // Graphs get their names before any placeholder does.
    const graphs = roots.map((root) => {
      const [id, title] = [root.at("id").text(), graphIn(root).at("name").text()];
      return { root, id, title, name: placeholders.reserve(id || title || "graph") };
    });
    const tested = new Map<string, Tested>();
    for (const { root, id, title, name } of graphs) {
      const graph = graphIn(root);
      const nodes = readGraph(graph);
      const description = graph.at("description").text() || root.at("description").text() || title;
      // A wrapper repeats these.
      if (root.at("name").peek === title) root.at("name").take();
      if (root.at("description").peek === description) root.at("description").take();
      const scope = {
        workflow: name,
        templates: new Templates(nodes, translation),
        placeholders,
        translation,
      };
      translation.add(agentFile(name), workflowOf(nodes, graph.at("settings"), description, scope));
      translation.note(
        "todo",
        root,
        `Kionga's permissions are not in the file, so in the service only the operator may run \`${name}\`. Name your teams under \`access\`.`,
      );
      translation.dropUnread(root);
      tested.set(id ?? name, { name, nodes });
    }
    await importCases(source, tested, translation);
  },
};
