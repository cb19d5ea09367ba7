import { UserError } from "../language/problems.ts";
import { appOf } from "./app.ts";
import { authenticator } from "./authentication.ts";
import type { Cluster } from "./cluster/cluster.ts";
import { Intake } from "./cluster/intake.ts";
import { DATABASE_VARIABLE, layFoundation, type ProcessOptions, projectOf } from "./foundation.ts";
import type { Address } from "./listen.ts";
import { metricsRoute } from "./routes/metrics.ts";

const SWEEP_MILLISECONDS = 1000;

/** With a port, it answers `/healthz` and `/metrics`. */
export type WorkerOptions = ProcessOptions & Partial<Address>;

export interface Worker {
  url?: string;
  close(): Promise<void>;
}

export async function startWorker(options: WorkerOptions): Promise<Worker> {
  const { host = "127.0.0.1", port, grace, maxRuns } = options;
  const project = await projectOf(options);
  if (project.variable(DATABASE_VARIABLE) === undefined) {
    throw new UserError(
      `A worker takes its runs from PostgreSQL: set ${DATABASE_VARIABLE}, as for "agentgraph serve". Without a database, that does the work itself.`,
    );
  }
  const door = port === undefined ? undefined : { port, authenticate: authenticator(project) };
  const foundation = await layFoundation(project, options, "worker");
  const cluster = foundation.cluster as Cluster;
  const app = door && appOf(foundation, door.authenticate, { maxRuns, maxBody: 1 }, [metricsRoute]);
  const url = app && (await foundation.listen(app, { host, port: door.port }));

  const intake = new Intake(cluster, foundation.dispatcher);
  cluster.database.isPatient = true;
  foundation.repeat(() => intake.take());
  foundation.repeat(() => intake.sweep(), SWEEP_MILLISECONDS);

  const close = async (): Promise<void> => {
    const giveUp = (): void => void (cluster.database.isPatient = false);
    const timer = setTimeout(giveUp, grace * 1000);
    await foundation.dispatcher.drain(grace);
    clearTimeout(timer);
    giveUp();
    await foundation.close();
  };
  let closing: Promise<void> | undefined;
  return { url, close: () => (closing ??= close()) };
}
