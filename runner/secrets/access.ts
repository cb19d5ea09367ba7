import { type Access, grants } from "../../language/documents/access.ts";
import type { ConnectionSpec } from "../../language/documents/connection.ts";
import { own } from "../../language/json.ts";
import { Failure } from "../failure.ts";
import type { Variables } from "./variables.ts";

/** Whom a run works for. */
export interface Principal {
  user: string;
  /** Only a caller of the service has them. On one's own machine, `access` does not apply. */
  teams?: string[];
  /** The JWT that they called with. It is never stored. */
  token?: string;
  /** Credentials that the run's earlier entries hold, to be masked although the settings may name others by now. */
  formerCredentials?: string[];
}

/** A document that can have `access`, as a snapshot has it. */
export interface Guarded {
  kind: "Workflow" | "Connection" | "Knowledge";
  name: string;
  file?: string;
  access?: Access;
}

/** `current` are the rules that hold for it now, which may be narrower than the snapshot's. */
export function refuseUnlessGranted(subject: Guarded, current: Access[], { user, teams }: Principal): void {
  if (!teams || [subject.access, ...current].every((access) => grants(access, "use", { user, teams })))
    return;
  throw new Failure("resource_denied", `"${user}" may not use the ${subject.kind} "${subject.name}".`);
}

/** The token that a connection sends for this user in place of a shared one, if it is that kind. */
export function personalToken(
  name: string,
  { forward_token, user_tokens }: ConnectionSpec,
  { user, token }: Principal,
  variables: Variables,
): string | undefined {
  if (!forward_token && !user_tokens) return undefined;
  const listed = own(user_tokens ?? {}, user);
  if (listed !== undefined) return variables.expand(listed);
  if (forward_token && token !== undefined) return token;
  const cause = forward_token
    ? "sends its caller's JWT, and this run has none: it was not started with one, or the service has restarted since"
    : `has no entry for "${user}" in "user_tokens"`;
  throw new Failure("resource_denied", `The Connection "${name}" ${cause}.`);
}
