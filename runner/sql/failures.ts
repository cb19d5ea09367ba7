import { Failure } from "../failure.ts";
import { quoting } from "../http/failures.ts";

/** What a database's refusal means, whatever its own code for it. */
export type Refusal = "denied" | "read_only" | "passing" | "statement";

export function refusalFailure(refusal: Refusal, said: string, isWrite: boolean): Failure {
  const message = `The database refused${quoting(said)}`;
  if (refusal === "passing") return new Failure("resource_unavailable", message, { cause: "server_error" });
  if (refusal === "read_only" && !isWrite)
    return new Failure(
      "resource_denied",
      `${message} This step only reads. To let it change data, set "effect: write".`,
    );
  return new Failure(refusal === "statement" ? "node_error" : "resource_denied", message);
}
