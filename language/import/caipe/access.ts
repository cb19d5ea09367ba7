import type { Access } from "../../documents/access.ts";
import type { Field } from "../field.ts";
import { THE_OPERATOR } from "../operator.ts";
import type { Seed } from "./seed.ts";

/** Whatever the source leaves open goes to the operator alone. */
export function accessOf(field: Field, { translation }: Seed): Access {
  // A seed file has the first key, and a stored agent the second.
  const team = field.at("owner_team").text()?.trim() || field.at("owner_team_slug").text();
  const user = field.at("owner_id").text();
  const visibility = field.at("visibility").text()?.toLowerCase();
  const sharing = field.at("shared_with_teams");
  const teams = sharing.texts();
  if (visibility !== "team" && visibility !== "global" && teams.length > 0)
    translation.note("dropped", sharing, "`shared_with_teams`: the `visibility` is not `team`.");
  // CAIPE writes `system` for what a seed file made.
  const personal = user && user !== "system" ? `user:${user}` : THE_OPERATOR;
  const owner = (visibility === "team" || visibility === "global") && team ? team : personal;
  if (owner === THE_OPERATOR) {
    const message =
      "No owner is named, so in the service only the operator manages this and decides its approvals. Set `access.owner`.";
    translation.note("todo", field, message);
  }
  if (visibility === "global") return { owner, visibility };
  return { owner, use: visibility === "team" && teams.length > 0 ? teams : undefined };
}
