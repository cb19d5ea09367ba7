import { UserError } from "../../language/problems.ts";
import { type Snapshot, stepsIn } from "../../language/project/snapshot.ts";
import { valueAt } from "../../language/json.ts";

/** Each worker has its own disk, so what one wrote there the next would not find. */
export function refuseLocalData(snapshot: Snapshot): void {
  const refusal = (what: string, advice: string): UserError =>
    new UserError(`${what}, which workers on several machines do not share. ${advice}`);
  const bucket = 'Use a storage Connection with a "bucket" or a "container".';
  for (const { connections } of [snapshot, ...snapshot.callees]) {
    for (const [name, { spec }] of Object.entries(connections)) {
      if (spec.folder !== undefined) throw refusal(`The Connection "${name}" is a local folder`, bucket);
      if (spec.file !== undefined)
        throw refusal(
          `The Connection "${name}" is a local SQLite file`,
          'Give it the "url" of a database server.',
        );
    }
  }
  const writer = stepsIn(snapshot).find(
    ({ step }) => step.kind === "FileWrite" && valueAt(step.value, ["file", "connection"]) === undefined,
  );
  if (writer) throw refusal(`The step "${writer.id}" writes to the project's folder`, bucket);
}

export function forwardsToken(snapshot: Snapshot): boolean {
  return [snapshot, ...snapshot.callees].some(({ connections }) =>
    Object.values(connections).some(({ spec }) => spec.forward_token),
  );
}
