/** Connections to databases and files, with `${…}` expanded. They hold credentials, so none goes into a journal. */
import { isWebAddress } from "../../language/checks/resources.ts";
import { type ConnectionSpec, DATABASE_URL_FORM, dialectOf } from "../../language/documents/connection.ts";
import { Failure } from "../failure.ts";
import type { Variables } from "./variables.ts";

export type ServerAddress = { dialect: "postgresql" | "mysql"; url: URL };
export type DatabaseAddress = ServerAddress | { dialect: "sqlite"; root: string; file: string };

export interface S3Address {
  service: "s3";
  bucket: string;
  prefix: string;
  region: string;
  endpoint?: string;
  /** Without them, the SDK uses the machine's profile or role. */
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

export interface AzureAddress {
  service: "azure";
  container: string;
  prefix: string;
  connectionString: string;
}

export type StorageAddress = S3Address | AzureAddress | { service: "folder"; root: string; folder: string };

export function databaseOf(
  name: string,
  spec: ConnectionSpec,
  variables: Variables,
  root: string,
): DatabaseAddress {
  if (spec.file !== undefined) return { dialect: "sqlite", root, file: variables.expand(spec.file) };
  const address = variables.expand(spec.url ?? "");
  const dialect = dialectOf(address);
  if (!dialect)
    throw new Failure("invalid_graph", `The "url" of "${name}" must expand to ${DATABASE_URL_FORM}`);
  const url = new URL(address);
  if (spec.password !== undefined) url.password = encodeURIComponent(variables.expand(spec.password));
  return { dialect, url };
}

export function storageOf(
  name: string,
  spec: ConnectionSpec,
  variables: Variables,
  root: string,
): StorageAddress {
  const expand = (text = ""): string => variables.expand(text);
  if (spec.folder !== undefined) return { service: "folder", root, folder: expand(spec.folder) };
  const prefix = expand(spec.prefix);
  if (spec.container !== undefined) {
    const connectionString = expand(spec.connection_string);
    return { service: "azure", container: expand(spec.container), prefix, connectionString };
  }
  const endpoint = expand(spec.endpoint) || undefined;
  if (endpoint !== undefined && !isWebAddress(endpoint))
    throw new Failure("invalid_graph", `The "endpoint" of "${name}" must expand to a whole URL.`);
  const credentials =
    spec.access_key_id === undefined
      ? undefined
      : {
          accessKeyId: expand(spec.access_key_id),
          secretAccessKey: expand(spec.secret_access_key),
          sessionToken: expand(spec.session_token) || undefined,
        };
  const region = expand(spec.region) || (variables.get("AWS_REGION") ?? "us-east-1");
  return { service: "s3", bucket: expand(spec.bucket), prefix, region, endpoint, credentials };
}
