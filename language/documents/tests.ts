import * as z from "zod";
import { ERROR_CODES } from "../error-codes.ts";
import {
  anyValue,
  condition,
  file,
  oneOrMore,
  reference,
  regex,
  signal,
  stepReference,
  toolName,
} from "../schema/roles.ts";
import { DELIMITERS } from "../steps/file-fields.ts";
import { envelope, metadata } from "./envelope.ts";

const phrase = z.union([z.string().min(1), z.number(), z.boolean()]);

const turn = z.strictObject({
  call: toolName.optional().describe("The tool that the model calls."),
  args: anyValue().optional().describe("The call's arguments."),
  signal: signal.optional().describe("The outcome that the model ends with."),
  result: anyValue().optional().describe("Its final answer."),
});

const mock = z.strictObject({
  result: anyValue().optional().describe("The step's result."),
  signal: signal.optional().describe("The signal that it gives."),
  error: z
    .enum([...ERROR_CODES, "max_iterations", "aborted"])
    .optional()
    .describe("The step fails with this code, or by this exit."),
  turns: z
    .array(turn)
    .min(1)
    .optional()
    .describe("For an AutonomousAgent: what its model does, turn by turn. The tools run as usual."),
  approval: z
    .enum(["approved", "rejected"])
    .optional()
    .describe("For a tool, or for all of an agent's tools: what the person decides."),
});

export const CRITERIA = ["groundedness", "task_completion", "relevance", "safety"] as const;
export const DEFAULT_MIN_SCORE = 0.7;

const count = z.int().min(0);

const toolCall = z.strictObject({
  tool: toolName.describe("The tool, by the name that the model knows."),
  args: z
    .record(z.string(), anyValue())
    .optional()
    .describe("Only calls with these arguments count. They may have others too."),
  times: count.optional().describe("There are exactly this many such calls."),
  min_times: count.optional().describe("There are at least this many. The default is 1."),
  max_times: count.optional().describe("There are at most this many."),
});

const judge = z.strictObject({
  model: reference("AgentModel").optional().describe("The model that judges. The default is `default`."),
  criteria: oneOrMore(z.string().min(1)).describe(
    `Any of ${CRITERIA.map((name) => `\`${name}\``).join(", ")}, or sentences of your own. Each is scored by itself.`,
  ),
  reference: phrase.optional().describe("A correct answer, which the judge is shown."),
  min_score: z
    .number()
    .positive()
    .max(1)
    .optional()
    .describe(`The least score, up to 1, that each criterion needs. The default is ${DEFAULT_MIN_SCORE}.`),
});

const expected = z.strictObject({
  contains: oneOrMore(phrase).optional().describe("The output holds each of these, in any letter case."),
  not_contains: oneOrMore(phrase).optional().describe("The output holds none of these, in any letter case."),
  equals: anyValue()
    .optional()
    .describe("The output is this. Text ignores letter case and outer white space."),
  matches: regex.optional().describe("This RE2 pattern is found in the output, in any letter case."),
  when: condition.optional().describe("A condition over `output`, `steps` and `input` holds."),
  must_call: oneOrMore(stepReference).optional().describe("Each of these steps completed."),
  must_not_call: oneOrMore(stepReference).optional().describe("None of these steps started."),
  tool_calls: oneOrMore(toolCall)
    .optional()
    .describe("The calls that agents made, by tool, arguments and count."),
  tool_order: z
    .array(toolName)
    .min(2)
    .optional()
    .describe("These tools were called in this order. Other calls may come between."),
  judge: judge.optional().describe("A model scores the output."),
  status: z
    .enum(["completed", "failed", "waiting"])
    .optional()
    .describe("How the run ends. The default is `completed`."),
  max_latency_ms: z.number().positive().optional().describe("The run takes no longer than this."),
});

const mocks = z.record(stepReference, oneOrMore(mock));

export const caseSchema = z.strictObject({
  id: z.string().min(1).describe("The case's name."),
  description: z.string().optional().describe("What the case shows."),
  input: anyValue().optional().describe("The run's input."),
  inputs: z
    .array(anyValue())
    .min(1)
    .optional()
    .describe("In place of `input`: the turns of one conversation."),
  attachments: z.array(file).optional().describe("Files of the project to attach to the run."),
  tags: z.array(z.string()).optional().describe("Labels for choosing cases."),
  mocks: mocks
    .optional()
    .describe("Stand-ins, by step. A list gives one for each visit, and its last repeats."),
  expected: expected.optional().describe("What must hold after the run."),
});

const caseFile = z.strictObject({
  file: file.describe("A CSV or JSON Lines file of the project, with one case in each row."),
  delimiter: z
    .enum(DELIMITERS)
    .optional()
    .describe("What separates a CSV file's cells. By default it is detected."),
  header_line: z
    .int()
    .min(1)
    .optional()
    .describe("The line of a CSV file that names the columns, if a title is above it."),
  mocks: mocks.optional().describe("Stand-ins for every row."),
  expected: expected
    .optional()
    .describe("What must hold for every row, besides what the row itself expects."),
});

const spec = z.strictObject({
  workflow: reference("Workflow").describe("The workflow under test."),
  gate: z.number().min(0).max(1).optional().describe("The share of cases that must pass. The default is 1."),
  cases: z.array(caseSchema).min(1).optional().describe("The cases."),
  cases_from: caseFile.optional().describe("More cases, from a file."),
});

export type Mock = z.infer<typeof mock>;
export type ScriptedTurn = z.infer<typeof turn>;
export type Expected = z.infer<typeof expected>;
export type ExpectedCall = z.infer<typeof toolCall>;
export type JudgeSpec = z.infer<typeof judge>;
export type CaseFile = z.infer<typeof caseFile>;
export type TestCase = z.infer<typeof caseSchema>;
export type TestsSpec = z.infer<typeof spec>;

export const testsSchema = envelope("Tests", "Test cases for one workflow.", {
  metadata,
  spec: spec.describe("The workflow and its cases."),
});

/** A mock that only scripts a model or a person leaves the step itself to run. */
export function standsIn(mock: Mock): boolean {
  return (
    !mock.turns && (mock.approval === undefined || (mock.result ?? mock.signal ?? mock.error) !== undefined)
  );
}
