import assert from "node:assert/strict";
import { document, kept, modelAt, project, workflow } from "./project.ts";
import { startServer } from "./servers.ts";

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

const TOPICS = [/refund|money/, /parcel|post/, /./];
export const vectorOf = (text) => TOPICS.map((topic, at) => (topic.test(text) ? 1 / (1 + at * at) : 0));

/** It knows two pairs of synonyms, and answers out of order. `refuse` may answer in its place. */
export async function embeddingServer(refuse = () => undefined) {
  const server = await kept(
    startServer(({ body }, _response, count) => {
      const { input } = JSON.parse(body);
      const data = input.map((text, index) => ({ index, embedding: vectorOf(text) })).reverse();
      return refuse(count) ?? { body: { data, usage: { prompt_tokens: input.length * 10 } } };
    }),
  );
  return { ...server, batches: () => server.requests.splice(0).map(({ body }) => JSON.parse(body).input) };
}

export const hybrid = (server, more = "") =>
  knowledge(`${DOCS}\nembedding: { model: default }\n${more}`) +
  modelAt(server, "price: { input: 1000, output: 0 }");
