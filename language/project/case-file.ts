/** Test cases from a CSV or JSON Lines file. */
import { join } from "node:path";
import { checkAgainstWorkflow, checkCases } from "../checks/tests.ts";
import { type CaseFile, caseSchema, type TestCase, type TestsSpec } from "../documents/tests.ts";
import { asList, isObject, type Json, type JsonObject, own, valueAt } from "../json.ts";
import { parseJson } from "../parse-json.ts";
import { isError, UserError } from "../problems.ts";
import { readTable } from "../read-table.ts";
import { checkUses } from "../schema/check-uses.ts";
import { validate } from "../schema/validate.ts";
import { usesIn } from "../schema/walk.ts";
import { didYouMean, quoteAll } from "../suggest.ts";
import type { Document } from "./document.ts";
import { normalPath, readNamedFile } from "./files.ts";
import type { FileSystem } from "./load.ts";
import type { Project } from "./project.ts";

/** The file is absolute, and the line counts from 1. */
export interface FiledCase {
  testCase: TestCase;
  file: string;
  line: number;
}

interface Row {
  value: JsonObject;
  line: number;
}

const MOST_FAULTS_SHOWN = 10;

const lines = (cell: string): string[] => cell.split(/\s*\n\s*/);
const words = (cell: string): string[] => cell.split(/\s*[\n,;|]\s*/).filter(Boolean);

function typed(cell: string): Json {
  try {
    return parseJson(/^(?:true|false)$/i.test(cell) ? cell.toLowerCase() : cell);
  } catch {
    // The schema that wanted another type then says so.
    return cell;
  }
}

/** Where a column's cell goes in a case, and what it becomes. */
interface Column {
  path: string[];
  read?: (cell: string) => Json;
}

const COLUMNS: Record<string, Column> = {
  id: { path: ["id"] },
  description: { path: ["description"] },
  input: { path: ["input"] },
  tags: { path: ["tags"], read: words },
  contains: { path: ["expected", "contains"], read: lines },
  not_contains: { path: ["expected", "not_contains"], read: lines },
  equals: { path: ["expected", "equals"] },
  matches: { path: ["expected", "matches"] },
  when: { path: ["expected", "when"] },
  must_call: { path: ["expected", "must_call"], read: words },
  must_not_call: { path: ["expected", "must_not_call"], read: words },
  tool_order: { path: ["expected", "tool_order"], read: words },
  status: { path: ["expected", "status"], read: (cell) => cell.toLowerCase() },
  max_latency_ms: { path: ["expected", "max_latency_ms"], read: typed },
  reference: { path: ["expected", "judge", "reference"] },
};

/** An unknown column is refused, since a misspelt one would drop its assertions unnoticed. */
function columnNamed(heading: string, inputSchema: Json | undefined): Column | undefined {
  if (heading === "" || heading.startsWith("#")) return undefined;
  const field = /^input\.(.+)/i.exec(heading)?.[1];
  const name = heading.toLowerCase().replaceAll(/[\s-]+/g, "_");
  if (field !== undefined || name === "input") {
    const type = valueAt(inputSchema, field === undefined ? ["type"] : ["properties", field, "type"]);
    const isText = type === undefined || asList(type).includes("string");
    return { path: ["input", ...asList(field)], read: isText ? undefined : typed };
  }
  const column = own(COLUMNS, name);
  if (column) return column;
  const known = Object.keys(COLUMNS);
  const { message } = didYouMean(
    `No column can be named "${heading}".`,
    name,
    known,
    `The columns are ${quoteAll(known, 20)} and "input.FIELD".`,
  );
  throw new Error(
    `${message} To keep a column of notes, start its name with "#". If that line is a title, set "header_line".`,
  );
}

function nested([key, ...inner]: string[], value: Json): Json {
  return key === undefined ? value : { [key]: nested(inner, value) };
}

/** Mappings are merged to that depth. Below it, the second value stands. */
function merged(first: Json | undefined, second: Json, depth: number): Json {
  if (depth === 0 || !isObject(first) || !isObject(second)) return second;
  const both = Object.entries(second).map(([key, value]) => [key, merged(own(first, key), value, depth - 1)]);
  return { ...first, ...(Object.fromEntries(both) as JsonObject) };
}

/** What a spreadsheet's row may hold that would pass for something else. */
function doubtIn(
  cells: Record<string, string>,
  columns: (Column & { heading: string })[],
  delimiter: string,
): string | undefined {
  const [first, ...others] = columns.filter(({ heading }) => cells[heading]);
  const isTotal = /^(?:(?:grand )?totals?|sum|average):?$/i.test(cells[first?.heading ?? ""] ?? "");
  if (isTotal && others.length > 0 && others.every(({ path }) => path.at(-1) === "max_latency_ms"))
    return "looks like a row of totals. Remove it.";
  // Spreadsheets that separate by semicolons put points between thousands, and no one times a run in microseconds.
  const grouped = columns
    .filter(({ read, path }) => read === typed && (delimiter === ";" || path[0] !== "input"))
    .map(({ heading }) => cells[heading] ?? "")
    .find((cell) => /^-?[1-9]\d{0,2}\.\d{3}$/.test(cell));
  return (
    grouped &&
    `has ${grouped}, whose point may mark thousands or decimals. Write ${grouped.replace(".", "")} or ${grouped}0.`
  );
}

function tableRows(text: string, source: CaseFile, inputSchema: Json | undefined): Row[] {
  const table = readTable(text, { delimiter: source.delimiter, headerLine: source.header_line });
  const columns = table.columns.flatMap((heading) => {
    const column = columnNamed(heading, inputSchema);
    return column ? { heading, ...column } : [];
  });
  for (const [index, { heading, path }] of columns.entries()) {
    const clash = columns
      .slice(0, index)
      .find((other) => other.path.every((key, at) => key === (path[at] ?? key)));
    if (clash)
      throw new Error(`The columns "${clash.heading}" and "${heading}" give the same thing. Keep one.`);
  }
  for (const [index, cells] of table.rows.entries()) {
    const doubt = doubtIn(cells, columns, table.delimiter);
    if (doubt) throw new Error(`Line ${table.lines[index]} ${doubt}`);
  }
  return table.rows.map((cells, index) => ({
    line: table.lines[index] as number,
    value: columns.reduce<Json>((value, { heading, path, read = String }) => {
      const cell = cells[heading];
      return cell ? merged(value, nested(path, read(cell)), path.length) : value;
    }, {}) as JsonObject,
  }));
}

function jsonRows(text: string): Row[] {
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    if (written.trim() === "") return [];
    const value = typed(written);
    if (!isObject(value))
      throw new Error(`Line ${index + 1} is not a JSON object. Write one whole case on each line.`);
    return { value, line: index + 1 };
  });
}

/** The keys of `expected` whose shared items are kept beside a row's own. */
const ADDED_UP = ["contains", "not_contains", "must_call", "must_not_call", "tool_calls"] as const;

function caseOf(row: JsonObject, id: string, { mocks, expected }: CaseFile): Json {
  let value: Json = { id, ...row };
  if (mocks) value = merged({ mocks } as Json, value, 2);
  if (!expected) return value;
  value = merged({ expected } as Json, value, 2);
  const judge = valueAt(row, ["expected", "judge"]);
  if (judge) value = merged(value, { expected: { judge: merged(expected.judge as Json, judge, 1) } }, 2);
  for (const key of ADDED_UP) {
    const items = [expected[key] as Json | undefined, valueAt(row, ["expected", key])].flatMap(asList<Json>);
    if (items.length > 0) value = merged(value, { expected: { [key]: items } }, 2);
  }
  return value;
}

/** The cases that `cases_from` gives, checked as if they were written in the document. */
export async function readCaseFile(tests: Document, project: Project, fs: FileSystem): Promise<FiledCase[]> {
  const spec = tests.validSpec as TestsSpec | undefined;
  const source = spec?.cases_from;
  if (!source) return [];
  const file = join(project.root, normalPath(source.file));
  const tested = project.testedBy(tests);
  let rows: Row[];
  try {
    const isJson = /\.(?:jsonl|ndjson)$/i.test(file);
    if (!isJson && !/\.(?:csv|tsv|txt)$/i.test(file))
      throw new Error("Cases are read from .csv, .tsv or .jsonl. Save it as one of those.");
    const saved = await readNamedFile(fs, project.root, source.file);
    const text = project.drafts.get(file) ?? saved;
    rows = isJson ? jsonRows(text) : tableRows(text, source, tested?.spec?.input);
    if (rows.length === 0) throw new Error("It has no cases.");
  } catch (error) {
    throw new UserError(`${file}: ${(error as Error).message}`);
  }

  const faults: string[] = [];
  const ids = new Set(spec.cases?.map(({ id }) => id));
  const cases = rows.map(({ value: row, line }, index) => {
    const value = caseOf(row, `case-${index + 1}`, source);
    const testCase = value as TestCase;
    const findings = validate(caseSchema, value);
    if (findings.length === 0) {
      const alone = { workflow: spec.workflow, cases: [testCase] };
      const uses = usesIn(caseSchema, value).map((use) => ({
        ...use,
        path: ["spec", "cases", 0, ...use.path],
      }));
      findings.push(...checkCases(alone), ...checkUses(uses));
      if (tested?.workflow) findings.push(...checkAgainstWorkflow(alone, uses, tested.workflow));
      if (ids.has(testCase.id)) faults.push(`${file}:${line}: Another case is also named "${testCase.id}".`);
      ids.add(testCase.id);
    }
    for (const { message } of findings.filter(isError)) faults.push(`${file}:${line}: ${message}`);
    return { testCase, file, line };
  });
  if (faults.length === 0) return cases;
  const more =
    faults.length > MOST_FAULTS_SHOWN ? [`There are ${faults.length - MOST_FAULTS_SHOWN} more.`] : [];
  throw new UserError([...faults.slice(0, MOST_FAULTS_SHOWN), ...more].join("\n"));
}
