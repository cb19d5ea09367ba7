import { Mastra } from "@mastra/core/mastra";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { LibSQLStore } from "@mastra/libsql";
import * as z from "zod";
import { report } from "./report.js";

const schemas = { inputSchema: z.number(), outputSchema: z.number() };
const addOne = (index) =>
  createStep({ id: `step_${index}`, ...schemas, execute: ({ inputData }) => inputData + 1 });

await report((shape, size) => {
  const bench = createWorkflow({ id: "bench", ...schemas });
  const steps = Array.from({ length: shape === "loop" ? 1 : size }, (_, index) => addOne(index));
  if (shape === "chain") for (const step of steps) void bench.then(step);
  else if (shape === "loop") bench.dountil(steps[0], ({ inputData }) => inputData >= size);
  else bench.parallel(steps).map(({ inputData }) => Object.keys(inputData).length);
  bench.commit();
  const storage = new LibSQLStore({ id: "runs", url: "file:runs.db" });
  const workflow = new Mastra({ workflows: { bench }, storage, logger: false }).getWorkflow("bench");
  return async () => (await (await workflow.createRun()).start({ inputData: 0 })).result;
});
