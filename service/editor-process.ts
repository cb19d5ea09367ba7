/** The service as a child of the extension host, with the editor's secrets and models. */
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from "vscode-jsonrpc/node";
import { serviceLogged, startLocalService, stopLocalService } from "../protocol/operations-process.ts";
import { readSecrets } from "../protocol/runner.ts";
import { editorModelsOver } from "../runner/models/editor/bridge.ts";
import { notify, reply } from "../runner/editor/messages.ts";
import { DEFAULT_LIMITS } from "./default-limits.ts";
import { type Service, startService } from "./service.ts";

/** A run that takes longer goes on at the next start. */
const GRACE_SECONDS = 3;

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
let service: Promise<Service> | undefined;

async function stop(): Promise<void> {
  await (await service)?.close();
}

connection.onRequest(startLocalService, ({ root, token }) =>
  reply(async () => {
    service = startService({
      ...DEFAULT_LIMITS,
      root,
      environment: { ...process.env, AGENTGRAPH_TOKEN: token },
      host: "127.0.0.1",
      port: 0,
      grace: GRACE_SECONDS,
      log: (text) => notify(() => connection.sendNotification(serviceLogged, { text })),
      lent: {
        readSecrets: (root, names) => connection.sendRequest(readSecrets, { root, names }),
        askEditor: editorModelsOver(connection),
      },
    });
    return (await service).url;
  }),
);
connection.onRequest(stopLocalService, () => reply(stop));

for (const cause of ["disconnect", "SIGTERM"])
  process.once(cause, () => {
    // A run that is waiting for one of the editor's answers must not wait for ever.
    connection.dispose();
    void stop().finally(() => process.exit(0));
  });
connection.listen();
