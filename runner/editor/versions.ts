import * as fs from "node:fs/promises";
import type { MessageConnection } from "vscode-jsonrpc";
import { loadProject } from "../../language/project/load.ts";
import { workflowIn } from "../../language/project/snapshot.ts";
import * as protocol from "../../protocol/version-requests.ts";
import { type Host, openFile } from "../host.ts";
import { reply } from "./messages.ts";

export function serveVersions(connection: MessageConnection, host: Host): void {
  connection.onRequest(protocol.publishWorkflow, ({ file: path, workspaceFolder, unsaved, workflow }) =>
    reply(async () => {
      const { publish } = await import("../versions/publish.ts");
      const { project, file } = await openFile(path, workspaceFolder, host, unsaved);
      const options = { unsaved: Object.keys(unsaved ?? {}).map((one) => project.relative(one)) };
      return {
        ...(await publish(workflowIn(file, project, workflow), project, host, options)),
        root: project.root,
      };
    }),
  );
  connection.onRequest(protocol.deployVersion, ({ root, canary, ...ref }) =>
    reply(async () => (await import("../versions/deploy.ts")).deploy(root, ref, { canary })),
  );
  connection.onRequest(protocol.rollBackVersion, ({ root, name }) =>
    reply(async () => (await import("../versions/deploy.ts")).rollBack(root, name)),
  );
  connection.onRequest(protocol.listPublished, ({ root }) =>
    reply(async () =>
      (await import("../versions/published.ts")).publishedIn(await loadProject(fs, root, host.environment)),
    ),
  );
}
