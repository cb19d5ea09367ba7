import type { Json } from "../../language/json.ts";
import { LIMITS } from "../../language/limits.ts";
import { Failure } from "../failure.ts";
import type { CallChannel, StepContext } from "../steps/executor.ts";
import type { DataWork, RunData } from "../store/data.ts";

const TIMEOUT_SECONDS = 60;
const MOST_VALUE_BYTES = 1024 * 1024;

export function refuseLargeValue(value: Json): void {
  if (Buffer.byteLength(JSON.stringify(value)) > MOST_VALUE_BYTES)
    throw new Failure(
      "invalid_input",
      "A stored value or record may have 1 MB. Put anything larger in a file.",
    );
}

/** A list is whole, or it fails. */
export function whole(items: Json[], most: number, advice: string): Json[] {
  if (items.length > most || Buffer.byteLength(JSON.stringify(items)) > LIMITS.dataFileBytes)
    throw new Failure(
      "node_error",
      `The list has more than ${most.toLocaleString("en-US")} items or 20 MB. ${advice}`,
    );
  return items;
}

export async function openScratchData(): Promise<{ data: RunData; close(): Promise<void> }> {
  const [{ Store }, { openSqliteInMemory }] = await Promise.all([
    import("../store/store.ts"),
    import("../store/sqlite.ts"),
  ]);
  const store = await Store.open(openSqliteInMemory());
  return { data: store.dataFor(undefined), close: () => store.close() };
}

export async function dataOf(channel: CallChannel): Promise<RunData> {
  return channel.data ?? (await channel.shared("data", openScratchData)).data;
}

/** A call to the project's own data. That is no outside system, so a change needs no leave for side effects. */
export function callData(
  context: StepContext,
  request: Json,
  subject: string,
  changes: boolean,
  work: DataWork,
): Promise<Json> {
  return context.call({
    request,
    timeoutSeconds: TIMEOUT_SECONDS,
    idempotent: true,
    changesData: changes,
    async send(channel) {
      const data = await dataOf(channel);
      return { response: await (changes ? data.change(channel.callId(), subject, work) : data.read(work)) };
    },
    accept: (response: Json) => response,
  });
}
