import { TypeGuards } from "liquidjs";
import * as z from "zod";
import type { Finding, Span } from "../problems.ts";
import { reference, template } from "../schema/roles.ts";
import { objectType } from "../schema/types.ts";
import { DIALECTS, HOLE, holeFault, skeletonOf } from "../sql/statement.ts";
import { liquid } from "../templates/engine.ts";
import { readerFor } from "../templates/reads.ts";
import { compileTemplate } from "../templates/template.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("SQL"), {
  sql: z
    .strictObject({
      connection: reference("Connection").describe("A `Connection` of type `sql`."),
      query: template.describe(
        "One statement. Each `{{ value }}` is bound as a parameter, and a list after `IN` as one for each item.",
      ),
      max_rows: z
        .int()
        .min(1)
        .max(100_000)
        .optional()
        .describe("More rows than this fail the step. The default is 1,000."),
      ...callFields,
    })
    .describe("The statement to run."),
});

export type SqlStep = z.infer<typeof schema>;

const READING = /^(?:select|with|values|table|show|explain|describe|desc|pragma)$/i;

function verbOf(query: string): string {
  return /[a-z]+/i.exec(query.replaceAll(/\{%.*?%\}|\/\*.*?\*\/|(?:--|#)[^\n]*/gs, " "))?.[0] ?? "";
}

/** This only chooses how the database is opened. A read that tries to write is refused there. */
export function isSqlWrite({ sql, effect }: SqlStep): boolean {
  return effect ? effect === "write" : !READING.test(verbOf(sql.query));
}

/** The SQL at the template's own offsets, with tags as spaces. */
function withHoles(query: string): { text: string; holes: Span[] } {
  const holes: Span[] = [];
  let text = "";
  for (const token of readerFor(query).readTopLevelTokens(liquid.options)) {
    const { begin: start, end } = token;
    text = text.padEnd(start);
    if (TypeGuards.isHTMLToken(token)) text += query.slice(start, end);
    if (!TypeGuards.isOutputToken(token)) continue;
    holes.push({ start, end });
    text = text.padEnd(end, HOLE);
  }
  return { text, holes };
}

function check({ sql: { query } }: SqlStep): Finding[] {
  const path = ["sql", "query"];
  if (query.trim() === "") return [{ code: "invalid-value", path, message: "Write a statement." }];
  if (compileTemplate(query).fault) return [];
  const { text, holes } = withHoles(query);
  const skeletons = DIALECTS.map((dialect) => skeletonOf(text, dialect));
  return holes.flatMap((within): Finding | [] => {
    // Only a run knows the dialect, and it refuses what is wrong in that one alone.
    const [message, ...others] = skeletons.map((skeleton) => holeFault(skeleton, within.start, within.end));
    return message && others.every(Boolean) ? { code: "unbound-value", path, within, message } : [];
  });
}

const ROWS = { type: "array", items: { type: "object" } } as const;

export const sql: StepDefinition<SqlStep> = {
  schema,
  help: "Runs one SQL statement. A read gives a list of rows; a write gives `changed`, a count, and the `rows` that it returns.",
  icon: "database",
  blocks: ["sql"],
  snippet: ["sql:", "  connection: ${2:database}", "  query: ${3:SELECT * FROM orders}"],
  failures: ["timeout"],
  writesOutside: isSqlWrite,
  resultType: (step) => (isSqlWrite(step) ? objectType({ changed: { type: "integer" }, rows: ROWS }) : ROWS),
  summary: (step) => `${step.sql.connection}: ${step.sql.query.trim().replaceAll(/\s+/g, " ")}`,
  check,
};
