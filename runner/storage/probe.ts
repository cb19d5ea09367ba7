import type { StorageAddress } from "../secrets/data-connections.ts";
import { openStorage } from "./open.ts";

/** Asks for the first file only, since a bucket may hold millions. */
export async function probeStorage(address: StorageAddress, signal: AbortSignal): Promise<string> {
  const storage = await openStorage(address);
  try {
    for await (const { path } of storage.list("", signal)) return `Connected. The first file is "${path}".`;
    return "Connected, and no file is there yet.";
  } finally {
    await storage.close();
  }
}
