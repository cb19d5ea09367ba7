import { CronPattern } from "croner";
import * as z from "zod";
import type { Json } from "../json.ts";
import type { Finding } from "../problems.ts";
import { misfit, withDefaults } from "../schema/conformance.ts";
import type { JsonSchema } from "../schema/json-schema.ts";

const OWN_PATHS = /^\/(?:v1|mcp|metrics|healthz|openapi\.json)(?:\/|$)/;

export const triggerSchema = z.strictObject({
  path: z
    .string()
    .regex(
      /^(?:\/[\w~-][\w.~-]*)+$/,
      'Write a path such as "/refunds", of letters, digits, "-", "_" and ".".',
    )
    .optional()
    .describe(
      "An address of its own in the service. The request is the input, and the answer is the output.",
    ),
  method: z
    .enum(["GET", "POST", "PUT", "PATCH", "DELETE"])
    .optional()
    .describe("The method of `path`. The default is `POST`. With `GET`, the query is the input."),
  schedule: z
    .string()
    .optional()
    .describe(
      "When the service runs it, as a cron pattern such as `0 9 * * MON-FRI`. Seconds may come first.",
    ),
  timezone: z
    .string()
    .optional()
    .describe("The zone of `schedule` and of the `date` filter, such as `Europe/Paris`. The default is UTC."),
  input: z.unknown().optional().describe("The input of a scheduled run."),
  allow_side_effects: z
    .boolean()
    .optional()
    .describe("Lets the runs that the service starts change outside systems. The default is `false`."),
});

export type Trigger = z.infer<typeof triggerSchema>;

function thrownBy(work: () => unknown): string | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    return (error as Error).message.replace(/^CronPattern: /, "");
  }
}

const NEEDS = [
  ["method", "path"],
  ["input", "schedule"],
] as const;

export function checkTrigger(trigger: Trigger, inputSchema: JsonSchema | undefined): Finding[] {
  const { path = "", schedule, timezone: timeZone, input } = trigger;
  const cron = schedule === undefined ? undefined : thrownBy(() => new CronPattern(schedule));
  const isObject = inputSchema?.properties !== undefined || inputSchema?.type === "object";
  const given = (input ?? inputSchema?.default ?? (isObject ? {} : "")) as Json;
  const unfit =
    schedule !== undefined && inputSchema && misfit(inputSchema, withDefaults(inputSchema, given));
  const faults = [
    ["path", OWN_PATHS.test(path) && `The service keeps "${path}" for itself. Choose another path.`],
    ["schedule", cron && `This is no cron pattern, such as "0 9 * * MON-FRI": ${cron}`],
    [
      "timezone",
      timeZone !== undefined &&
        thrownBy(() => new Intl.DateTimeFormat("en", { timeZone })) &&
        `There is no time zone "${timeZone}". Write one such as "Europe/Paris".`,
    ],
    [
      input === undefined ? "schedule" : "input",
      unfit && `"trigger.input" does not fit "spec.input". ${unfit}`,
    ],
    ...NEEDS.map(
      ([key, needed]) =>
        [key, key in trigger && !(needed in trigger) && `"${key}" needs "${needed}" beside it.`] as const,
    ),
  ] as const;
  return faults.flatMap(([key, message]): Finding | [] =>
    message ? { code: "invalid-value", path: ["spec", "trigger", key], message } : [],
  );
}
