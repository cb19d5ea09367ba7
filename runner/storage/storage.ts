import { normalPath } from "../../language/project/files.ts";
import { Failure } from "../failure.ts";

export type WriteMode = "overwrite" | "fail";

/** Gives what to add to a file, from what it holds, or from the first lines of a long one. */
export type Addition = (before: Uint8Array) => Uint8Array;

export type StoredFile = {
  /** From the storage's root, with forward slashes. */
  path: string;
  size: number;
  /** In ISO 8601. */
  modified: string;
  /** Changes whenever the content does. */
  version: string;
};

/** A project folder, an S3 prefix or an Azure prefix. No path leaves it. Every method throws `Failure`s. */
export interface Storage {
  /** Every file in the folder and below it. "" is the root; a folder that does not exist is empty. */
  list(folder: string, signal: AbortSignal): AsyncIterable<StoredFile>;
  /** Nothing, if no file is there. */
  stat(path: string, signal: AbortSignal): Promise<StoredFile | undefined>;
  /** Refuses a file of more than `maxBytes` before loading it. */
  read(path: string, maxBytes: number, signal: AbortSignal): Promise<Uint8Array>;
  /** A reader sees the old content or the new, never a part. Missing folders are made. */
  write(path: string, bytes: Uint8Array, mode: WriteMode, signal: AbortSignal): Promise<void>;
  append(path: string, addition: Addition, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

/** The path without `./` or a last slash. Any `..` is refused, so that a value stays in the folder written before it. */
export function confined(written: string): string {
  if (/(?:^|[\\/])\.\.(?:[\\/]|$)|^(?:[\\/]|[a-z]:)|\p{Cc}/iu.test(written)) {
    const rule = 'A path starts at the root of its storage, and holds no ".." or control characters.';
    throw new Failure("resource_denied", `The path ${JSON.stringify(written)} is refused. ${rule}`);
  }
  return normalPath(written).replace(/^\.\/?$|\/$/, "");
}

export function noSuchFile(path: string): Failure {
  return new Failure("resource_denied", `There is no file "${path}".`);
}

export function alreadyThere(path: string): Failure {
  return new Failure("node_error", `"${path}" exists already. To replace it, write "mode: overwrite".`);
}

export function refuseOversized(path: string, size: number, maxBytes: number): void {
  if (size <= maxBytes) return;
  const [has, limit] = [size, maxBytes].map((bytes) => bytes.toLocaleString("en-US"));
  throw new Failure("node_error", `"${path}" has ${has} bytes, and the limit is ${limit}.`);
}
