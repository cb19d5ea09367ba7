import { dropOldServedRuns } from "../runner/store/pruning.ts";
import { appOf, withTriggers } from "./app.ts";
import { authenticator } from "./authentication.ts";
import { layFoundation, type ProcessOptions, projectOf } from "./foundation.ts";
import type { Limits } from "./limits.ts";
import type { Address, Listening } from "./listen.ts";
import { followRollouts } from "./operations/rollouts.ts";
import { ROUTES } from "./routes/all.ts";
import { Schedules } from "./schedules.ts";

const DAY_MILLISECONDS = 86_400_000;
const KEEP_DAYS = 7;

export interface ServiceOptions extends ProcessOptions, Limits, Address {
  /** How long a run is stored after its end. */
  keepDays?: number;
}

export type Service = Listening;

export async function startService(options: ServiceOptions): Promise<Service> {
  const project = await projectOf(options);
  const authenticate = authenticator(project);
  const foundation = await layFoundation(project, options, "service");
  const { catalog, dispatcher, log, cluster } = foundation;
  const { store } = dispatcher.runs;
  const app = withTriggers(appOf(foundation, authenticate, options, ROUTES), foundation);
  const url = await foundation.listen(app, options);

  const schedules = new Schedules(catalog, dispatcher, log);
  const keptFor = Math.ceil((options.keepDays ?? KEEP_DAYS) * DAY_MILLISECONDS);
  foundation.repeat(() => schedules.tick());
  foundation.repeat(followRollouts(catalog, store.rollouts));
  foundation.repeat(() => dropOldServedRuns(store.database, Date.now() - keptFor));
  if (cluster) log('Runs are stored in PostgreSQL, and wait there for "agentgraph worker".');
  else foundation.repeat(() => dispatcher.sweep());

  const close = async (): Promise<void> => {
    // It goes on listening meanwhile, so that callers can still read and cancel their runs.
    await dispatcher.drain(options.grace);
    await foundation.close();
  };
  let closing: Promise<void> | undefined;
  return { url, close: () => (closing ??= close()) };
}
