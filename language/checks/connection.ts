import {
  type ConnectionSpec,
  connectionTypeAt,
  DATABASE_URL_FORM,
  dialectOf,
  formsFor,
  settingsOf,
} from "../documents/connection.ts";
import { checkSearchConnection } from "../documents/search-connection.ts";
import type { Finding } from "../problems.ts";
import type { Document, Reference } from "../project/document.ts";
import { pathFault } from "../project/files.ts";
import type { Project } from "../project/project.ts";
import { quoteAll } from "../suggest.ts";
import { checkAddress, checkCredential } from "./resources.ts";

function checkKeys(spec: ConnectionSpec): Finding[] {
  const forms = formsFor(spec);
  const addresses = forms.map(([address]) => address);
  const written = addresses.find((address) => address in spec);
  const which = `A connection of type ${spec.type}${written ? ` with "${written}"` : ""}`;
  const findings = Object.keys(spec)
    .filter((key) => key !== "type" && !forms.flat().includes(key))
    .map((key): Finding => {
      const message = `${which} takes no "${key}". Its keys are ${quoteAll([...new Set(forms.flat())])}.`;
      return { code: "unknown-key", path: ["spec", key], onKey: true, message };
    });
  if (written) return findings;
  const message = `${which} needs "${addresses.join('" or "')}".`;
  return [{ code: "missing-key", path: ["spec"], onKey: true, message }, ...findings];
}

/** A path may hold spaces, but a name on the PATH that has one is a whole command line. */
function checkCommand({ command }: ConnectionSpec): Finding[] {
  if (command === undefined || !/^\s*$|^[\w.-]+\s/.test(command)) return [];
  const message = '"command" is the program alone. List its arguments in "args".';
  return [{ code: "invalid-value", path: ["spec", "command"], message }];
}

function checkUrl({ type, url }: ConnectionSpec): Finding[] {
  const path = ["spec", "url"];
  if (type !== "sql") return checkAddress(url, path);
  if (url === undefined || url.includes("${")) return [];
  if (!dialectOf(url)) return [{ code: "invalid-url", path, message: `Write ${DATABASE_URL_FORM}` }];
  return checkCredential(new URL(url).password, path);
}

function checkPaths(spec: ConnectionSpec): Finding[] {
  return (["file", "folder"] as const).flatMap((key): Finding | [] => {
    const message = pathFault(spec[key] ?? "");
    return message ? { code: "invalid-value", path: ["spec", key], message } : [];
  });
}

/** Each key, and one that it is of no use without. */
const NEEDS = [
  ["container", "connection_string"],
  ["access_key_id", "secret_access_key"],
  ["secret_access_key", "access_key_id"],
  ["session_token", "access_key_id"],
] as const;

function checkPairs(spec: ConnectionSpec): Finding[] {
  return NEEDS.filter(([key, needed]) => key in spec && !(needed in spec)).map(([key, needed]) => ({
    code: "missing-key",
    path: ["spec", key],
    onKey: true,
    message: `"${key}" needs "${needed}" beside it.`,
  }));
}

export function checkConnection(spec: ConnectionSpec, connection: string): Finding[] {
  const credentials = settingsOf(spec).flatMap(({ name, value, path, isCredential }) => {
    // The quick fix replaces the whole text, which in an argument may be more than the credential.
    const variable = path[0] === "env" ? name : `${connection} ${name}`;
    return isCredential
      ? checkCredential(value, ["spec", ...path], path[0] === "args" ? undefined : variable)
      : [];
  });
  return [
    ...checkKeys(spec),
    ...checkCommand(spec),
    ...checkSearchConnection(spec),
    ...checkUrl(spec),
    ...checkAddress(spec.endpoint, ["spec", "endpoint"]),
    ...checkAddress(spec.oauth?.token_url, ["spec", "oauth", "token_url"]),
    ...checkPaths(spec),
    ...checkPairs(spec),
    ...credentials,
  ];
}

export function checkConnectionType(
  { kind, name, path }: Reference,
  from: Document,
  project: Project,
): Pick<Finding, "code" | "message"> | undefined {
  if (kind !== "Connection") return undefined;
  const needed = connectionTypeAt(path);
  const type = (project.find(kind, name, from.file)[0]?.validSpec as ConnectionSpec | undefined)?.type;
  if (!needed || !type || type === needed) return undefined;
  return {
    code: "unusable-resource",
    message: `The Connection "${name}" is of type ${type}, and this needs one of type ${needed}.`,
  };
}
