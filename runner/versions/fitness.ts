/** What a workflow may do as a draft, but not as a version. */
import { UserError } from "../../language/problems.ts";
import { Project } from "../../language/project/project.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { expandVariables } from "../../language/variables.ts";
import { formatRef } from "../../language/versions/reference.ts";
import type { Host } from "../host.ts";
import { Masker } from "../secrets/mask.ts";
import { Resources } from "../secrets/resources.ts";
import { holdsToken } from "../../protocol/token-shapes.ts";

/** Stands for any variable's value. Digits fit every part of a URL. */
const PLACEHOLDER = "40404";
/** A shorter value of a variable, such as the password "postgres", turns up in a workflow by chance. */
const SHORTEST_TELLING = 12;

/** The mock that stands in for an undefined `default`, unlike one that the author asked for. */
export function refuseImplicitMock(root: Snapshot): void {
  const user = [root, ...root.callees].find(({ models }) => models.default && !models.default.origin);
  if (user) {
    throw new UserError(
      `"${formatRef(user)}" uses the model "default", which the project does not define, so the mock would answer. Add an AgentModel named "default"; it may say "provider: mock".`,
    );
  }
}

/** Each piece of a snapshot, with words for where it was written. */
function partsOf(snapshot: Snapshot): [place: string, value: unknown][] {
  const { models, connections, knowledge, tables, files, spec, description, settings, file } = snapshot;
  const resources = [models, connections, knowledge, tables].flatMap((all = {}) =>
    Object.entries<Snapshot["models"][string] | { origin?: { file: string; line: number } }>(all),
  );
  return [
    ...resources.map(([name, one]): [string, unknown] => [
      `${one.origin ? `${one.origin.file}:${one.origin.line}` : file}: "${name}"`,
      one,
    ]),
    ...Object.entries(files),
    [`${file}: "${snapshot.name}"`, [spec, description]],
    ["agentgraph.yaml", settings],
  ];
}

/** A version is committed and never edited, so it is refused rather than masked. */
export async function refuseCredentials(root: Snapshot, project: Project, host: Host): Promise<void> {
  const asWritten = JSON.parse(JSON.stringify(root), (_key, value: unknown) =>
    typeof value === "string" ? expandVariables(value, (_name, fallback) => fallback || PLACEHOLDER) : value,
  ) as Snapshot;
  const written = await Resources.of(asWritten, new Project(project.root, {}), { environment: {}, user: "" });
  const inUse = await Resources.of(root, project, host);
  const masker = new Masker([
    ...written.masker.credentials.filter((credential) => !credential.includes(PLACEHOLDER)),
    ...inUse.masker.credentials.filter(({ length }) => length >= SHORTEST_TELLING),
  ]);
  for (const [place, value] of [root, ...root.callees].flatMap(partsOf)) {
    const json = JSON.stringify(value);
    if (masker.findsIn(json) || holdsToken(json)) {
      throw new UserError(
        `${place} holds a credential, which would be committed with the version. Keep it in .env, and write \${NAME}, with no fallback, in a Connection or an AgentModel.`,
      );
    }
  }
}
