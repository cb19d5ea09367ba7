import { createRequire } from "node:module";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";

// The product's own Hono, and not the one that another peer brings.
const require = createRequire(new URL("../../package.json", import.meta.url));
const { Hono } = require("hono");
const { serve } = require("@hono/node-server");

const size = Number(process.argv[2]);
const graph = new StateGraph(Annotation.Root({ count: Annotation() }));
for (let index = 0; index < size; index++) {
  graph.addNode(`step_${index}`, ({ count }) => ({ count: count + 1 }));
  graph.addEdge(index === 0 ? START : `step_${index - 1}`, `step_${index}`);
}
const compiled = graph
  .addEdge(`step_${size - 1}`, END)
  .compile({ checkpointer: SqliteSaver.fromConnString("runs.db") });

const app = new Hono().post("/v1/workflows/bench/runs", async (http) => {
  if (http.req.header("authorization") !== `Bearer ${process.env.AGENTGRAPH_TOKEN}`)
    return http.body(null, 401);
  const { input } = await http.req.json();
  const { count } = await compiled.invoke(
    { count: input },
    { configurable: { thread_id: crypto.randomUUID() } },
  );
  return http.json({ output: count });
});
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
  console.log(`http://127.0.0.1:${port}`),
);
