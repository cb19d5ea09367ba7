import { createTwoFilesPatch } from "diff";
import { stringify } from "yaml";
import { behaviourHash } from "../../language/project/behaviour.ts";
import type { Project } from "../../language/project/project.ts";
import type { Resource, Snapshot } from "../../language/project/snapshot.ts";
import { formatRef } from "../../language/versions/reference.ts";
import type { Host } from "../host.ts";
import { Resources } from "../secrets/resources.ts";

/** Past this, a part is shown as replaced whole, since a diff's time grows with the square of its changes. */
const MOST_CHANGED_LINES = 5000;

export interface Difference {
  same_behaviour: boolean;
  /** `part` is such as `AgentModel default` or `File prompt.md`. `patch` is a unified diff. */
  changes: { part: string; patch: string }[];
}

/** By part. A pinned callee's parts are told from the draft's by its version. */
function textsOf(root: Snapshot): Map<string, string> {
  const texts = new Map<string, string>();
  const seen = new Set<string>();
  const add = (snapshot: Snapshot, pin: string): void => {
    const put = (part: string, text: string): void => {
      // Two files may each have their own model of one name.
      const isTaken = (texts.get(part + pin) ?? text) !== text;
      texts.set(part + pin + (isTaken ? ` of ${snapshot.name}` : ""), text);
    };
    const yaml = ({ description, spec }: Resource<unknown>): string =>
      stringify({ description, spec }, { lineWidth: 0, aliasDuplicateObjects: false });
    const { name, models, connections, knowledge, tables, files, workflows, settings } = snapshot;
    put(`Workflow ${name}`, yaml(snapshot));
    const resources = {
      AgentModel: models,
      Connection: connections,
      Knowledge: knowledge,
      ModelDefinition: tables,
    };
    for (const [kind, all = {}] of Object.entries(resources))
      for (const [named, one] of Object.entries<Resource<unknown>>(all)) put(`${kind} ${named}`, yaml(one));
    for (const [path, text] of Object.entries(files)) put(`File ${path}`, text);
    put("Project", stringify({ ignore: settings.ignore ?? [], mask: settings.mask ?? [] }));
    for (const place of Object.values(workflows)) {
      const callee = root.callees[place] as Snapshot;
      const calleePin = callee.version === undefined ? pin : ` in ${formatRef(callee)}`;
      if (seen.has(place + calleePin)) continue;
      seen.add(place + calleePin);
      add(callee, calleePin);
    }
  };
  add(root, "");
  return texts;
}

export async function diffSnapshots(
  before: Snapshot,
  after: Snapshot,
  project: Project,
  host: Host,
): Promise<Difference> {
  const [old, now] = [textsOf(before), textsOf(after)];
  // A draft may hold a credential that no version could.
  const { masker } = await Resources.of(
    { ...after, callees: [before, ...before.callees, ...after.callees] },
    project,
    host,
  );
  const label = (snapshot: Snapshot, part: string): string =>
    `${part} (${snapshot.version === undefined ? "draft" : formatRef(snapshot)})`;
  const changes = [...new Set([...old.keys(), ...now.keys()])]
    .filter((part) => old.get(part) !== now.get(part))
    .map((part) => {
      const names = [label(before, part), label(after, part)] as const;
      const options = { maxEditLength: MOST_CHANGED_LINES };
      const patch =
        createTwoFilesPatch(
          ...names,
          old.get(part) ?? "",
          now.get(part) ?? "",
          undefined,
          undefined,
          options,
        ) ?? `--- ${names[0]}\n+++ ${names[1]}\nMore than ${MOST_CHANGED_LINES} lines differ.\n`;
      return { part, patch: masker.text(patch.replace(/^=+\n/, ""), "credentials") };
    });
  return { same_behaviour: behaviourHash(before) === behaviourHash(after), changes };
}
