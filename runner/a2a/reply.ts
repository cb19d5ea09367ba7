import { type Message, type Part, type Task, TaskState } from "@a2a-js/sdk";
import { type Json, toText } from "../../language/json.ts";
import { describeContent } from "../tools/content.ts";

export type Ending = "completed" | "failed" | "rejected" | "canceled" | "input-required" | "auth-required";
export type Reply = { state: Ending; result: Json; task?: string };

const ENDINGS: Partial<Record<TaskState, Ending>> = {
  [TaskState.TASK_STATE_COMPLETED]: "completed",
  [TaskState.TASK_STATE_FAILED]: "failed",
  [TaskState.TASK_STATE_REJECTED]: "rejected",
  [TaskState.TASK_STATE_CANCELED]: "canceled",
  [TaskState.TASK_STATE_INPUT_REQUIRED]: "input-required",
  [TaskState.TASK_STATE_AUTH_REQUIRED]: "auth-required",
};

function textOf({ content, filename, mediaType }: Part): string {
  if (content?.$case === "raw") return describeContent("file", [filename, mediaType], content.value.length);
  if (content?.$case === "url") return describeContent("link", [filename, content.value, mediaType]);
  return toText(content?.value);
}

/** An agent that streams its text leaves it in many parts, cut anywhere. */
function joined(parts: Part[]): string {
  const isText = (index: number): boolean => parts[index]?.content?.$case === "text";
  return parts
    .map((part, index) => (index === 0 || (isText(index) && isText(index - 1)) ? "" : "\n") + textOf(part))
    .join("");
}

/** The data, if there is any: one value, or a list of several. Otherwise the text. */
function resultOf(sources: { parts: Part[] }[]): Json {
  const data = sources
    .flatMap(({ parts }) => parts)
    .flatMap(({ content }) => (content?.$case === "data" ? [(content.value ?? null) as Json] : []));
  if (data.length > 0) return data.length === 1 ? (data[0] as Json) : data;
  return sources.map(({ parts }) => joined(parts)).join("\n\n");
}

export function replyOfMessage(message: Message): Reply {
  return { state: "completed", result: resultOf([message]) };
}

/** Nothing while the task is still at work. */
export function replyOfTask({ id, status, artifacts }: Task): Reply | undefined {
  const state = status && ENDINGS[status.state];
  if (!state) return undefined;
  const said = status.message ? [status.message] : [];
  return {
    state,
    result: resultOf(state === "completed" && artifacts.length > 0 ? artifacts : said),
    task: id,
  };
}
