import { type FileHandle, open } from "node:fs/promises";
import { LIMITS } from "../../language/limits.ts";
import { type Addition, refuseOversized } from "./storage.ts";

const START_BYTES = 128 * 1024;
const NEWLINE = 0x0a;

async function bytesAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/** What to add depends on the file's first lines and on whether its last is ended, so the rest is seldom read. */
async function additionFor(file: FileHandle, size: number, addition: Addition): Promise<Uint8Array> {
  if (size > START_BYTES && (await bytesAt(file, size - 1, 1))[0] === NEWLINE) {
    const start = await bytesAt(file, 0, START_BYTES);
    try {
      if (start.includes(NEWLINE)) return addition(start.subarray(0, start.lastIndexOf(NEWLINE) + 1));
    } catch {
      // The cut may have fallen inside a quoted cell. The whole file settles it.
    }
  }
  return addition(await bytesAt(file, 0, size));
}

/** The system puts each write at the file's end, so processes that append at once lose nothing of each other's. */
export async function appendInPlace(
  path: string,
  real: string,
  addition: Addition,
  signal: AbortSignal,
): Promise<void> {
  const file = await open(real, "a+");
  try {
    const { size } = await file.stat();
    refuseOversized(path, size, LIMITS.dataFileBytes);
    const bytes = await additionFor(file, size, addition);
    refuseOversized(path, size + bytes.length, LIMITS.dataFileBytes);
    signal.throwIfAborted();
    // `appendFile` would write a large addition in pieces, between which another's could land.
    for (let done = 0; done < bytes.length; ) done += (await file.write(bytes, done)).bytesWritten;
    await file.sync();
  } finally {
    await file.close();
  }
}
