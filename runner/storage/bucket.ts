import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { LIMITS } from "../../language/limits.ts";
import { Failure } from "../failure.ts";
import { connectionFailure, statusFailure } from "../http/failures.ts";
import { inTurn } from "./in-turn.ts";
import {
  type Addition,
  alreadyThere,
  confined,
  noSuchFile,
  refuseOversized,
  type Storage,
  type StoredFile,
  type WriteMode,
} from "./storage.ts";

const APPEND_ATTEMPTS = 5;

/** A write takes place only if the key is `absent`, or still has this version. */
export type Condition = "absent" | { version: string };

/** What S3 and Azure Blob have in common. Paths are whole keys, and errors are the SDK's own. */
export interface Bucket {
  /** For messages. */
  name: string;
  address: string;
  list(prefix: string, signal: AbortSignal): AsyncIterable<StoredFile>;
  head(key: string, signal: AbortSignal): Promise<StoredFile>;
  get(key: string, signal: AbortSignal): Promise<{ size: number; version: string; body: Readable }>;
  put(key: string, bytes: Uint8Array, condition: Condition | undefined, signal: AbortSignal): Promise<void>;
  /** The server's answer in an error, if one came. */
  answerIn(error: unknown): { status: number; code: string } | undefined;
  close(): void;
}

export class BucketStorage implements Storage {
  private readonly bucket: Bucket;
  private readonly prefix: string;

  constructor(bucket: Bucket, prefix: string) {
    this.bucket = bucket;
    this.prefix = asFolder(prefix.replace(/^\/+/, ""));
  }

  async *list(folder: string, signal: AbortSignal): AsyncIterable<StoredFile> {
    try {
      // Consoles make an empty object to stand for a folder.
      for await (const file of this.bucket.list(this.prefix + asFolder(folder), signal))
        if (!file.path.endsWith("/")) yield { ...file, path: file.path.slice(this.prefix.length) };
    } catch (error) {
      throw this.failure(error);
    }
  }

  async stat(path: string, signal: AbortSignal): Promise<StoredFile | undefined> {
    if (confined(path) === "") return undefined;
    const file = await this.unlessMissing(this.bucket.head(this.keyOf(path), signal));
    return file && { ...file, path: confined(path) };
  }

  async read(path: string, maxBytes: number, signal: AbortSignal): Promise<Uint8Array> {
    const found = await this.download(path, maxBytes, signal);
    if (!found) throw noSuchFile(path);
    return found.bytes;
  }

  async write(path: string, bytes: Uint8Array, mode: WriteMode, signal: AbortSignal): Promise<void> {
    if (!(await this.put(path, bytes, mode === "fail" ? "absent" : undefined, signal)))
      throw alreadyThere(path);
  }

  append(path: string, addition: Addition, signal: AbortSignal): Promise<void> {
    return inTurn(`${this.bucket.name} ${this.prefix}${path}`, () => this.rewrite(path, addition, signal));
  }

  close(): Promise<void> {
    return Promise.resolve(this.bucket.close());
  }

  /** An object cannot grow, so it is written again, unless another writer came between. */
  private async rewrite(path: string, addition: Addition, signal: AbortSignal): Promise<void> {
    for (let attempt = 0; attempt < APPEND_ATTEMPTS; attempt++) {
      const before = await this.download(path, LIMITS.dataFileBytes, signal);
      const bytes = before?.bytes ?? new Uint8Array();
      const whole = Buffer.concat([bytes, addition(bytes)]);
      if (await this.put(path, whole, before ?? "absent", signal)) return;
    }
    const message = `Others kept changing "${path}", so nothing was appended. Add "retry" to the step.`;
    throw new Failure("resource_unavailable", message, { cause: "server_error" });
  }

  /** False if the condition did not hold. */
  private async put(
    path: string,
    bytes: Uint8Array,
    condition: Condition | undefined,
    signal: AbortSignal,
  ): Promise<boolean> {
    try {
      await this.bucket.put(this.keyOf(path), bytes, condition, signal);
      return true;
    } catch (error) {
      if (condition && [409, 412].includes(this.bucket.answerIn(error)?.status ?? 0)) return false;
      throw this.failure(error);
    }
  }

  private download(
    path: string,
    maxBytes: number,
    signal: AbortSignal,
  ): Promise<{ bytes: Uint8Array; version: string } | undefined> {
    return this.unlessMissing(
      this.bucket.get(this.keyOf(path), signal).then(async ({ size, version, body }) => {
        try {
          refuseOversized(path, size, maxBytes);
          return { bytes: await buffer(body), version };
        } finally {
          body.destroy();
        }
      }),
    );
  }

  /** Without a key, a request would be about the bucket itself. */
  private keyOf(path: string): string {
    if (confined(path) === "") throw noSuchFile(path);
    return this.prefix + confined(path);
  }

  private unlessMissing<Result>(work: Promise<Result>): Promise<Result | undefined> {
    return work.catch((error: unknown) => {
      const answer = this.bucket.answerIn(error);
      if (answer?.status === 404 && !/Bucket|Container/.test(answer.code)) return undefined;
      throw this.failure(error);
    });
  }

  private failure(error: unknown): Failure {
    if (error instanceof Failure) return error;
    const answer = this.bucket.answerIn(error);
    if (!answer) return connectionFailure(error, this.bucket.address, "Check the connection's address.");
    const { status, code } = answer;
    const advice = status === 404 || status === 301 ? "Check its name and its region." : undefined;
    return statusFailure({ who: this.bucket.name, status, said: code, headers: undefined, advice });
  }
}

function asFolder(path: string): string {
  return confined(path).replace(/.$/s, "$&/");
}
