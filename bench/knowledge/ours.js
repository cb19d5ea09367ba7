import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { borrowIndex } from "../../runner/knowledge/open-indexes.ts";
import { mockVector } from "../../runner/models/embed.ts";
import { openWorkflow } from "../support/open-workflow.ts";
import { CHUNK_SIZE } from "./corpus.ts";
import { report } from "./report.js";

const TEXT = `
kind: AgentModel
metadata: { name: counter }
spec: { provider: mock }
---
kind: Knowledge
metadata: { name: corpus }
spec: { sources: [{ path: corpus }], chunking: { size: ${CHUNK_SIZE} }, embedding: { model: counter } }
---
kind: Workflow
metadata: { name: bench }
spec:
  steps:
    - { id: find, kind: Search, search: { knowledge: corpus, query: "{{ input }}", limit: 5, format: list } }
`;

await report(async () => {
  const run = await openWorkflow(TEXT);
  await run("index");
  const file = readdirSync(".agentgraph/knowledge").find((name) => name.endsWith(".sources.db"));
  const { index } = await borrowIndex(process.cwd(), `knowledge/${basename(file, ".db")}`);
  const nearest = (query) => index.vectors.nearest(index.vectors.model, mockVector(query), 5);
  return {
    inFull: async (query) => (await run(query)).map(({ text }) => text),
    byVector: (query) => nearest(query).map(({ id }) => index.passage(id).text),
  };
});
