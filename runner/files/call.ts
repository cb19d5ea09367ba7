import type { Json, JsonObject } from "../../language/json.ts";
import type { Retry } from "../../language/steps/definition.ts";
import type { Call, StepContext } from "../steps/executor.ts";
import { openStorage } from "../storage/open.ts";
import type { Storage } from "../storage/storage.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;

interface StorageCall extends Pick<Call<Json, Json>, "writes" | "idempotent"> {
  request: JsonObject;
  work(storage: Storage, signal: AbortSignal): Promise<Json>;
}

export function callStorage(
  context: StepContext,
  {
    connection,
    timeout = DEFAULT_TIMEOUT_SECONDS,
    retry,
    ...settings
  }: { connection?: string; timeout?: number; retry?: Retry },
  call: StorageCall,
): Promise<Json> {
  const address = context.resources.storage(connection);
  return context.call({
    request: { ...(connection && { connection }), ...call.request },
    timeoutSeconds: timeout,
    retry,
    details: () => ({ settings }),
    writes: call.writes,
    idempotent: call.idempotent,
    async send(channel) {
      // By address, since a subflow may have another connection of the same name.
      const storage = await channel.shared(`storage ${JSON.stringify(address)}`, () => openStorage(address));
      return { response: await call.work(storage, channel.signal) };
    },
    accept: (response: Json) => response,
  });
}
