import { type CancellationToken, ResponseError } from "vscode-jsonrpc";

const REFUSED = 1;

/** Nothing is lost if the editor has gone: the journal has it all. */
export function notify(send: () => Promise<void>): void {
  if (process.connected) send().catch(() => undefined);
}

/** A refusal carries only its message. */
export async function reply<Result>(
  work: () => Result | Promise<Result>,
): Promise<Result | ResponseError<void>> {
  try {
    return await work();
  } catch (error) {
    return new ResponseError(REFUSED, (error as Error).message);
  }
}

export function cancellationBy(token: CancellationToken): AbortController {
  const cancellation = new AbortController();
  token.onCancellationRequested(() => cancellation.abort());
  return cancellation;
}
