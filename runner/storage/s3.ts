import type { Readable } from "node:stream";
import {
  GetObjectCommand,
  HeadObjectCommand,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
  type S3ServiceException,
} from "@aws-sdk/client-s3";
import { lookup } from "mrmime";
import { Failure } from "../failure.ts";
import type { S3Address } from "../secrets/data-connections.ts";
import type { Bucket } from "./bucket.ts";
import type { StoredFile } from "./storage.ts";

function described(path = "", size = 0, modified = new Date(0), version = ""): StoredFile {
  return { path, size, modified: modified.toISOString(), version };
}

function closingConnection<Given extends { request: unknown }, Result>(
  next: (given: Given) => Result,
): typeof next {
  return (given) => {
    (given.request as { headers: Record<string, string> }).headers.connection = "close";
    return next(given);
  };
}

export function s3Bucket({ bucket: Bucket, region, endpoint, credentials }: S3Address): Bucket {
  const client = new S3Client({
    region,
    endpoint,
    credentials,
    forcePathStyle: endpoint !== undefined,
    maxAttempts: 1,
    // Whatever the machine's AWS settings say: "auto" would ask its metadata service.
    defaultsMode: "standard",
    // Other makers' servers often lack the newer checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
  });
  return {
    name: `The bucket "${Bucket}"`,
    address: endpoint ?? `https://s3.${region}.amazonaws.com`,
    async *list(Prefix, abortSignal) {
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix }, { abortSignal }))
        for (const { Key, Size, LastModified, ETag } of page.Contents ?? [])
          yield described(Key, Size, LastModified, ETag);
    },
    async head(Key, abortSignal) {
      const found = await client.send(new HeadObjectCommand({ Bucket, Key }), { abortSignal });
      return described(Key, found.ContentLength, found.LastModified, found.ETag);
    },
    async get(Key, abortSignal) {
      const found = await client.send(new GetObjectCommand({ Bucket, Key }), { abortSignal });
      return { size: found.ContentLength ?? 0, version: found.ETag ?? "", body: found.Body as Readable };
    },
    async put(Key, Body, condition, abortSignal) {
      const only = condition === "absent" ? { IfNoneMatch: "*" } : { IfMatch: condition?.version };
      const command = new PutObjectCommand({ Bucket, Key, Body, ContentType: lookup(Key), ...only });
      // Some servers drop the connection after a condition that failed, so no later request may count on it.
      if (condition) command.middlewareStack.add(closingConnection, { step: "build" });
      await client.send(command, { abortSignal });
    },
    answerIn(error) {
      const { name, $metadata } = error as Partial<S3ServiceException>;
      if (name === "CredentialsProviderError") {
        const advice = 'Give the connection "access_key_id" and "secret_access_key", or sign in to AWS.';
        throw new Failure("resource_denied", `No credentials for S3 were found. ${advice}`);
      }
      const status = $metadata?.httpStatusCode;
      return status === undefined ? undefined : { status, code: name ?? "" };
    },
    close: () => client.destroy(),
  };
}
