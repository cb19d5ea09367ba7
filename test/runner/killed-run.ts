// Runs a project's workflow, approving whatever it asks, and dies as soon as the nth entry of its journal is stored.
import { join } from "node:path";
import { workflowIn } from "../../language/project/snapshot.ts";
import { openFile, snapshotOf } from "../../runner/host.ts";
import { Runs } from "../../runner/runs.ts";
import { openSqlite } from "../../runner/store/sqlite.ts";
import { Store } from "../../runner/store/store.ts";

const [root, last] = process.argv.slice(2);
let left = Number(last);
const store = await Store.open(await openSqlite(root));

/** The batch that holds the entry is stored up to that entry, as if it had been flushed there. */
function dying(write, at) {
  return async (...given) => {
    const batch = given[at];
    const events = JSON.parse(batch.events);
    const kept = events.slice(0, left);
    left -= events.length;
    const isKept = ({ id }) => kept.some((event) => event.id === id);
    if (left < 0)
      given[at] = {
        ...batch,
        events: JSON.stringify(kept),
        asked: batch.asked.filter(isKept),
        status: "running",
      };
    const result = await write.apply(store, given);
    if (left <= 0) process.kill(process.pid, "SIGKILL");
    return result;
  };
}
Object.assign(store, {
  create: dying(Reflect.get(store, "create"), 1),
  append: dying(Reflect.get(store, "append"), 1),
});

const host = { environment: { SENDER: "killed-process" }, user: "tester" };
const { project, file } = await openFile(join(root, "main.agent.yaml"), root, host);
const runs = new Runs(root, store, host);
let result = await runs.start(await snapshotOf(workflowIn(file, project, "main"), project), {
  allowSideEffects: true,
});
while (result.status === "waiting") result = await runs.decide(result.approvals[0].id, "approved");
process.exit(0);
