import { isObject, type Json, valueAt } from "../../language/json.ts";
import { UserError } from "../../language/problems.ts";
import { foreignMisfit, withDefaults } from "../../language/schema/conformance.ts";
import type { JsonSchema } from "../../language/schema/json-schema.ts";
import { didYouMean, quoteAll } from "../../language/suggest.ts";
import type { Verdict } from "../../protocol/events.ts";
import type { StoredApproval, Terms } from "../store/requests.ts";

/** What a person gives goes over what stood there, so an edit need name only what it changes. */
function filledForm({ kind, form, values: standing }: Terms, { values, comment }: Verdict): Json | undefined {
  if (form === undefined) {
    if (values !== undefined) throw new UserError("This approval has no form, so it takes no values.");
    return undefined;
  }
  if (values !== undefined && !isObject(values)) throw new UserError("The values must be a JSON object.");
  const schema = form as JsonSchema;
  const fields = Object.keys(schema.properties ?? {});
  const stray =
    schema.properties && !schema.additionalProperties
      ? Object.keys(values ?? {}).find((name) => !fields.includes(name))
      : undefined;
  if (stray !== undefined)
    throw new UserError(
      didYouMean(`There is no field "${stray}".`, stray, fields, `The fields are ${quoteAll(fields)}.`)
        .message,
    );
  const spoken = kind === "input" &&
    comment !== "" &&
    valueAt(values, ["answer"]) === undefined && { answer: comment };
  const filled = withDefaults(schema, { ...(isObject(standing) && standing), ...spoken, ...values });
  const fault = foreignMisfit(schema, filled);
  if (fault) throw new UserError(`The values do not fit. ${fault}`);
  return filled;
}

export function notAnApproval(runId: string, approvals: StoredApproval[]): UserError {
  const open = approvals.filter(({ verdict }) => !verdict).map(({ id }) => id);
  const advice =
    open.length > 0 ? `Give the id of its approval: ${quoteAll(open)}.` : "It has no open approval.";
  return new UserError(`${runId} is a run. ${advice}`);
}

export function closedError({ id, runId, verdict }: StoredApproval): UserError {
  if (typeof verdict !== "object")
    return new UserError(`Approval ${id} is no longer open: its step in run ${runId} was cancelled.`);
  return new UserError(`Approval ${id} of run ${runId} was already ${verdict.decision} by ${verdict.by}.`);
}

/** The verdict as it is to be stored. Refuses one that may not be given, and leaves the question open. */
export function admitted({ id, question }: StoredApproval, verdict: Verdict): Verdict {
  const { approvers } = question;
  if (approvers && !approvers.includes(verdict.by))
    throw new UserError(
      `Only ${quoteAll(approvers)} may decide approval ${id}, and you are "${verdict.by}".`,
    );
  return { ...verdict, values: verdict.decision === "approved" ? filledForm(question, verdict) : undefined };
}
