import * as z from "zod";

/** The user that `AGENTGRAPH_TOKEN` stands for. It has every right. */
export const OPERATOR = "agentgraph:operator";

const grantees = z.array(z.string().min(1));
const WHO = "Each is a team, or `user:` and an id.";

const fields = {
  owner: z.string().min(1).describe("The team that owns it."),
  visibility: z
    .enum(["team", "global"])
    .optional()
    .describe("`global` lets every caller use it. With `team`, the default, only those named here may."),
  use: grantees.optional().describe(`Who else may use it. ${WHO}`),
};

export const resourceAccess = z
  .strictObject(fields)
  .describe("Which callers of the service may use it in their runs. Without this, all may.");

export const workflowAccess = z
  .strictObject({
    ...fields,
    discover: grantees.optional().describe(`Who else sees it listed, without running it. ${WHO}`),
    manage: grantees.optional().describe(`Who else may observe and control other people's runs. ${WHO}`),
    approve: grantees
      .optional()
      .describe(`Who decides its approvals, in place of the owner and the managers. ${WHO}`),
  })
  .describe("What callers of the service may do with it. Without this, their scopes alone decide.");

export type Access = z.infer<typeof workflowAccess>;
export type Right = "discover" | "use" | "manage" | "approve";

export interface Identity {
  user: string;
  teams: string[];
}

/** Those who manage may also use, and those who use may also discover. */
export function grants(access: Access | undefined, right: Right, caller: Identity): boolean {
  if (!access || caller.user === OPERATOR) return true;
  const isAmong = (named: string[] = []): boolean =>
    named.some((one) =>
      one.startsWith("user:") ? one.slice(5) === caller.user : caller.teams.includes(one),
    );
  const manages = isAmong([access.owner]) || isAmong(access.manage);
  if (right === "manage") return manages;
  if (right === "approve") return access.approve ? isAmong(access.approve) : manages;
  const uses = manages || access.visibility === "global" || isAmong(access.use);
  return uses || (right === "discover" && isAmong(access.discover));
}
