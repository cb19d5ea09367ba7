import type { StorageAddress } from "../secrets/data-connections.ts";
import { FolderStorage } from "./folder.ts";
import type { Storage } from "./storage.ts";

/** `address` comes from `Resources.storage`. An SDK is loaded only for its own kind of storage. */
export async function openStorage(address: StorageAddress): Promise<Storage> {
  if (address.service === "folder") return new FolderStorage(address.root, address.folder);
  const { BucketStorage } = await import("./bucket.ts");
  const bucket =
    address.service === "s3"
      ? (await import("./s3.ts")).s3Bucket(address)
      : (await import("./azure.ts")).azureBucket(address);
  return new BucketStorage(bucket, address.prefix);
}
