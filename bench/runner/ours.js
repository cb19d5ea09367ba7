import { openWorkflow } from "../support/open-workflow.ts";
import { report } from "./report.js";
import { workflowOf } from "./workflows.ts";

await report(async (shape, size) => {
  const run = await openWorkflow(workflowOf(shape, size));
  return () => run(0);
});
