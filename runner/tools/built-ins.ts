import { setTimeout as sleep } from "node:timers/promises";
import { type Json, toText, valueAt } from "../../language/json.ts";
import { expiryIn } from "../engine/approvals.ts";
import { Failure } from "../failure.ts";
import { BUILT_IN, type Tool } from "./tool.ts";

const LONGEST_WAIT_SECONDS = 300;

function timeIn(timeZone: string): Json {
  const now = new Date();
  try {
    const local = now.toLocaleString("en-US", {
      timeZone,
      dateStyle: "full",
      timeStyle: "long",
      hour12: false,
    });
    return { utc: now.toISOString(), timezone: timeZone, local };
  } catch {
    throw new Failure("invalid_input", `"${timeZone}" is not an IANA time zone.`);
  }
}

export const currentDatetime: Tool = {
  name: "current_datetime",
  kind: BUILT_IN,
  isRead: true,
  description: "Gives the date and time now.",
  parameters: {
    type: "object",
    properties: {
      timezone: { type: "string", description: "An IANA name, such as Europe/Paris. The default is UTC." },
    },
  },
  // A call, so that a recording keeps the time.
  run: ({ timezone }, context) =>
    context.call({
      request: { timezone: timezone ?? null },
      timeoutSeconds: LONGEST_WAIT_SECONDS,
      send: async () => ({ response: timeIn(toText(timezone) || "UTC") }),
      accept: (time) => time,
    }),
};

export const userInfo: Tool = {
  name: "user_info",
  kind: BUILT_IN,
  isRead: true,
  description: "Says who the user is.",
  parameters: { type: "object", properties: {} },
  run: (_args, { names }) => names.get("user") ?? null,
};

export function waitTool(longest = LONGEST_WAIT_SECONDS): Tool {
  return {
    name: "wait",
    kind: BUILT_IN,
    isRead: false,
    description: "Waits for a number of seconds.",
    parameters: {
      type: "object",
      properties: { seconds: { type: "number", minimum: 0, maximum: longest } },
      required: ["seconds"],
    },
    run: ({ seconds }, context) =>
      context.call({
        request: { seconds: seconds ?? 0 },
        timeoutSeconds: longest + 1,
        send: ({ signal }) =>
          sleep(Number(seconds) * 1000, { response: `Waited ${Number(seconds)} s.` }, { signal }),
        accept: (said) => said,
      }),
  };
}

export function askPersonTool(timeout: number | undefined): Tool {
  return {
    name: "ask_person",
    kind: BUILT_IN,
    isRead: false,
    description:
      "Asks a person a question, and waits for the answer. Use it only for what nothing else can tell you.",
    parameters: {
      type: "object",
      properties: {
        question: { type: "string" },
        choices: {
          type: "array",
          items: { type: "string" },
          description: "The answers to choose from, if there are only a few.",
        },
      },
      required: ["question"],
    },
    async run({ question, choices }, context) {
      const answer = {
        type: "string",
        ...(Array.isArray(choices) && choices.length > 0 && { enum: choices }),
      };
      const { decision, values, comment } = await context.ask({
        kind: "input",
        message: toText(question),
        form: { type: "object", properties: { answer }, required: ["answer"] },
        expires_at: expiryIn(timeout),
      });
      return decision === "approved"
        ? (valueAt(values, ["answer"]) ?? comment)
        : `The person did not answer. ${comment}`.trim();
    },
  };
}
