import type { Readable } from "node:stream";
import { ContainerClient, type RestError } from "@azure/storage-blob";
import { lookup } from "mrmime";
import { Failure } from "../failure.ts";
import type { AzureAddress } from "../secrets/data-connections.ts";
import type { Bucket } from "./bucket.ts";
import type { StoredFile } from "./storage.ts";

type Properties = { contentLength?: number; lastModified?: Date; etag?: string };

function described(path: string, { contentLength, lastModified, etag = "" }: Properties): StoredFile {
  const modified = (lastModified ?? new Date(0)).toISOString();
  // A listing gives the tag without the quotes that a header has.
  return { path, size: contentLength ?? 0, modified, version: etag.replaceAll('"', "") };
}

function clientOf({ connectionString, container }: AzureAddress): ContainerClient {
  try {
    return new ContainerClient(connectionString, container, { retryOptions: { maxTries: 1 } });
  } catch {
    const advice = "Copy it whole from the storage account's access keys.";
    throw new Failure(
      "invalid_graph",
      `The "connection_string" for "${container}" cannot be read. ${advice}`,
    );
  }
}

export function azureBucket(address: AzureAddress): Bucket {
  const client = clientOf(address);
  return {
    name: `The container "${address.container}"`,
    address: client.url,
    async *list(prefix, abortSignal) {
      const blobs = client.listBlobsFlat({ prefix, includeMetadata: true, abortSignal });
      // An account with a hierarchical namespace lists each folder as an empty blob with this mark.
      for await (const { name, properties, metadata } of blobs)
        if (metadata?.hdi_isfolder !== "true") yield described(name, properties);
    },
    head: async (key, abortSignal) =>
      described(key, await client.getBlobClient(key).getProperties({ abortSignal })),
    async get(key, abortSignal) {
      const found = await client
        .getBlobClient(key)
        .download(0, undefined, { abortSignal, maxRetryRequests: 0 });
      const body = found.readableStreamBody as Readable;
      return { size: found.contentLength ?? 0, version: found.etag ?? "", body };
    },
    async put(key, bytes, condition, abortSignal) {
      const conditions = condition === "absent" ? { ifNoneMatch: "*" } : { ifMatch: condition?.version };
      const blobHTTPHeaders = { blobContentType: lookup(key) };
      await client
        .getBlockBlobClient(key)
        .upload(bytes, bytes.length, { conditions, blobHTTPHeaders, abortSignal });
    },
    answerIn(error) {
      const { statusCode: status, code, response } = error as RestError;
      return status === undefined
        ? undefined
        : { status, code: response?.headers.get("x-ms-error-code") ?? code ?? "" };
    },
    close() {},
  };
}
