import assert from "node:assert/strict";
import { document, project, workflow } from "./project.ts";

export const SEARCH =
  '- { id: find, kind: Search, search: { knowledge: kb, query: "{{ input }}", format: list } }';
export const DOCS = "sources: [{ path: docs }]";

export function knowledge(spec = DOCS, name = "kb") {
  return document("Knowledge", name, spec);
}

/** A project whose workflow searches `kb`. `resources` are its other documents. */
export function library(files, resources = knowledge(), environment = {}) {
  const folder = project(
    { "main.agent.yaml": workflow(SEARCH), "kb.yaml": resources, ...files },
    environment,
  );
  const search = async (query) => {
    folder.events.length = 0;
    const { output, error } = await folder.run(query);
    assert.equal(error?.message, undefined);
    return output;
  };
  return {
    ...folder,
    search,
    sources: async (query) => (await search(query)).map(({ source }) => source),
    /** Of the latest search. */
    notes: () => folder.events.flatMap(({ note }) => note ?? []).join("\n"),
  };
}
