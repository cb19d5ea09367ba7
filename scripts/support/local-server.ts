import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { removeFolder, temporaryFolder } from "./folders.ts";
import type { ServerProcess } from "./server-process.ts";

export interface LocalServer {
  port: number;
  stop(): Promise<void>;
}

/** For servers that cannot choose a port for themselves. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Gives a server a port, and a folder that is removed when it stops. */
export async function inFolder(
  start: (folder: string, port: number) => Promise<Pick<ServerProcess, "stop">>,
): Promise<LocalServer> {
  const [folder, port] = await Promise.all([temporaryFolder(), freePort()]);
  const server = await start(folder, port).catch(async (error: unknown) => {
    await removeFolder(folder);
    throw error;
  });
  return { port, stop: () => server.stop().then(() => removeFolder(folder)) };
}
