/** How a deployed workflow is started, and by whom. */
import { isObject } from "../../json.ts";
import type { Field } from "../field.ts";
import type { Flow } from "./flow.ts";

export function triggerOf(flow: Flow, trigger: Field): object | undefined {
  const http = trigger.at("http").exists ? trigger.at("http") : trigger;
  const schedule = trigger.at("schedule");
  const [written, cron] = [
    http.at("path").text(),
    (isObject(schedule.peek) ? schedule.at("cron") : schedule).text(),
  ];
  const method = http.at("method").text()?.toUpperCase();
  const path = http.at("enabled").flag() === false || /[{:]/.test(written ?? "") ? undefined : written;
  if (path !== written) flow.translation.note("dropped", http, "The path is disabled, or has parameters.");
  if (http.at("public").flag())
    flow.translation.note("changed", http, "The service always authenticates, so the path is not public.");
  const isScheduled = cron !== undefined && schedule.at("enabled").flag() !== false;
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

/** Rights go to teams here, so a scope or a group becomes the team of that name. */
export function accessOf(flow: Flow, metadata: Field): object | undefined {
  const { translation } = flow;
  const [group, scope] = [metadata.at("required_group").text(), metadata.at("required_scope").text()];
  const approvers = [...new Set(flow.approvers.flatMap((field) => field.text() ?? []))];
  const owner = group !== undefined && scope !== undefined ? `${group}+${scope}` : (group ?? scope);
  if (owner !== undefined)
    translation.note(
      "todo",
      metadata,
      `Only the team \`${owner}\` may run it in the service. Name your own under \`access\`.`,
    );
  const asked = flow.approvers.find(({ exists }) => exists);
  if (asked && approvers.length > 1)
    translation.note(
      "todo",
      asked,
      "One list says who decides all of a workflow's approvals. It is empty, as the source names several groups.",
    );
  if (asked)
    translation.note(
      "changed",
      asked,
      "The group decides in the service, even on its members' own runs. In the editor and on the command line, you do.",
    );
  const approve = asked && (approvers.length > 1 ? [] : approvers);
  if (owner === undefined) return approve && { owner: flow.name, visibility: "global", approve };
  return { owner, approve };
}
