import type { DeploymentSpec } from "../../language/documents/deployment.ts";
import type { Project } from "../../language/project/project.ts";
import type { PublishedWorkflow } from "../../protocol/versions.ts";
import { historyOf } from "./history.ts";

/** What can be deployed, and what the Deployments ask for. One that is refused can still be rolled back. */
export async function publishedIn(project: Project): Promise<PublishedWorkflow[]> {
  const sound = (await historyOf(project)).versions.flatMap((one) => ("refused" in one ? [] : one));
  const deployments = project.documentsOf("Deployment").filter(({ enabled }) => enabled);
  return Array.from(
    Map.groupBy(sound, ({ name }) => name),
    ([name, versions]) => {
      const spec = deployments.find((one) => one.name === name)?.validSpec as DeploymentSpec | undefined;
      return {
        name,
        versions: versions.map(({ version, hash, evaluated }) => ({ version, hash, evaluated })),
        deployed: spec && {
          version: spec.version,
          canary: spec.canary ?? null,
          previous: spec.previous?.[0],
        },
      };
    },
  );
}
