import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { report } from "./report.js";

const State = Annotation.Root({
  count: Annotation({ reducer: (sum, more) => sum + more, default: () => 0 }),
});

await report((shape, size) => {
  const graph = new StateGraph(State);
  const ids = Array.from({ length: shape === "loop" ? 1 : size }, (_, index) => `step_${index}`);
  for (const [index, id] of ids.entries()) {
    graph.addNode(id, () => ({ count: 1 }));
    graph.addEdge((shape === "chain" && ids[index - 1]) || START, id);
  }
  if (shape === "loop") graph.addConditionalEdges(ids[0], ({ count }) => (count < size ? ids[0] : END));
  const compiled = graph.compile({ checkpointer: SqliteSaver.fromConnString("runs.db") });
  return async () => {
    const options = { configurable: { thread_id: crypto.randomUUID() }, recursionLimit: size + 10 };
    return (await compiled.invoke({ count: 0 }, options)).count;
  };
});
