import type { Project } from "../../language/project/project.ts";
import type { PublishedWorkflow } from "../../protocol/versions.ts";
import { deployedIn } from "./deployed.ts";
import { historyOf } from "./history.ts";

/** What can be deployed, and what is. */
export async function publishedIn(project: Project): Promise<PublishedWorkflow[]> {
  const sound = (await historyOf(project)).versions.flatMap((one) => ("refused" in one ? [] : one));
  const { workflows } = await deployedIn(project);
  return Array.from(
    Map.groupBy(sound, ({ name }) => name),
    ([name, versions]) => {
      const [main, canary] = workflows.find((one) => one.name === name)?.versions ?? [];
      return {
        name,
        versions: versions.map(({ version, hash, evaluated }) => ({ version, hash, evaluated })),
        deployed: main && {
          version: main.version,
          canary: canary ? { version: canary.version, weight: canary.weight } : null,
        },
      };
    },
  );
}
