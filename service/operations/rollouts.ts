import type { RolloutTable, Served } from "../../runner/store/rollouts.ts";
import type { DeployedWorkflow } from "../../runner/versions/deployed.ts";
import type { Catalog } from "../catalog.ts";

function servedOf(workflow: DeployedWorkflow | undefined): Served {
  const [main, canary] = workflow?.versions ?? [];
  return {
    version: main?.version ?? null,
    canary: canary ? { version: canary.version, weight: canary.weight } : null,
  };
}

/** A chore that notes each change in what this process serves. */
export function followRollouts(catalog: Catalog, table: RolloutTable): () => Promise<void> {
  let noted = new Map<string, DeployedWorkflow>();
  return async () => {
    const { workflows } = catalog;
    if (workflows === noted) return;
    for (const name of new Set([...noted.keys(), ...workflows.keys()])) {
      const served = servedOf(workflows.get(name));
      // A process whose files lag behind another's must not note its own state again and again.
      if (JSON.stringify(served) !== JSON.stringify(servedOf(noted.get(name))))
        await table.note(name, served);
    }
    noted = workflows;
  };
}
