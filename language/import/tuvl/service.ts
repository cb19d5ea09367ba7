/** How a deployed workflow is started, and by whom. */
import type { Access } from "../../documents/access.ts";
import { isObject } from "../../json.ts";
import type { Field } from "../field.ts";
import { THE_OPERATOR } from "../operator.ts";
import type { Flow } from "./flow.ts";

export function triggerOf(flow: Flow, trigger: Field): object | undefined {
  const http = trigger.at("http").exists ? trigger.at("http") : trigger;
  const schedule = trigger.at("schedule");
  const [written, cron] = [
    http.at("path").text(),
    (isObject(schedule.peek) ? schedule.at("cron") : schedule).text(),
  ];
  const method = http.at("method").text()?.toUpperCase();
  const path = !flow.translation.isEnabled(http) || /[{:]/.test(written ?? "") ? undefined : written;
  if (path !== written) flow.translation.note("dropped", http, "The path is disabled, or has parameters.");
  if (http.at("public").flag())
    flow.translation.note("changed", http, "The service always authenticates, so the path is not public.");
  const isScheduled = cron !== undefined && flow.translation.isEnabled(schedule);
  if (path === undefined && !isScheduled) return undefined;
  flow.translation.note(
    "changed",
    trigger,
    "The service answers with the output itself, without tuvl's wrapping and status codes.",
  );
  return {
    path,
    method: path === undefined || method === "POST" ? undefined : method,
    schedule: isScheduled ? cron : undefined,
    input: isScheduled ? schedule.at("input").take() : undefined,
  };
}

/** Why no team can stand for those who may start it in tuvl, if none can. */
function closure({ translation }: Flow, needs: Field[], trigger: Field): string | undefined {
  if (needs.some((field) => field.text() === undefined)) return "The scope or group is not one name";
  if (trigger.at("tenants").take() !== undefined) return "There are no tenants here";
  return translation.isEnabled(trigger.at("http")) ? undefined : "Its HTTP trigger is disabled";
}

/** Rights go to teams here, so a scope or a group becomes the team of that name. It may run, and not manage. */
export function accessOf(flow: Flow, metadata: Field, trigger: Field): Access | undefined {
  const { translation } = flow;
  const needs = [metadata.at("required_group"), metadata.at("required_scope")].filter(({ exists }) => exists);
  const closed = closure(flow, needs, trigger);
  const team = closed ? "" : needs.map((field) => field.text()).join("+");
  if (closed || team) {
    const who = closed ? `${closed}, so only the operator` : `Only the team \`${team}\``;
    translation.note(
      "todo",
      metadata,
      `${who} may run it in the service. Name your own teams under \`access\`.`,
    );
  }
  const asked = flow.approvers.filter(({ exists }) => exists);
  const groups = [...new Set(asked.map((field) => field.text()))];
  const approve = asked[0] && (groups.length === 1 && groups[0] !== undefined ? [groups[0]] : []);
  if (asked[0] && approve?.length === 0)
    translation.note(
      "todo",
      asked[0],
      "One list says who decides all of a workflow's approvals. It is empty, as the source names several groups.",
    );
  if (asked[0])
    translation.note(
      "changed",
      asked[0],
      "The group decides in the service, even on its members' own runs. In the editor and on the command line, you do.",
    );
  if (!closed && !team) return approve && { owner: THE_OPERATOR, visibility: "global", approve };
  return { owner: THE_OPERATOR, use: team ? [team] : undefined, approve };
}
