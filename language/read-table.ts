import { CsvError, parse } from "csv-parse/sync";
import { DELIMITERS, type Delimiter } from "./steps/file-fields.ts";
import { quoteAll } from "./suggest.ts";

export interface TableOptions {
  delimiter?: Delimiter;
  /** Counts from 1. What is above it is passed over. */
  headerLine?: number;
  /** Reads no more rows than it takes to tell the columns and the delimiter. */
  sampleOnly?: boolean;
}

export interface Table {
  columns: string[];
  /** Every cell is text, so that "007" and "1.10" stay as they are. */
  rows: Record<string, string>[];
  /** The line that each row ends on. */
  lines: number[];
  delimiter: Delimiter;
}

interface Line {
  record: string[];
  info: { lines: number };
}

const SAMPLE_ROWS = 50;
const MOST_ROWS = 1_000_000;

/** `text` starts with one line break for each line that is passed over, so that lines keep their numbers. */
function linesOf(text: string, delimiter: Delimiter, to?: number): Line[] {
  return parse(text, {
    delimiter,
    to,
    // All that the parser can say of a row would take several times the room of its cells.
    on_record: (record, { lines }) => ({ record, info: { lines } }) as unknown as string[],
    trim: true,
    relax_quotes: true,
    relax_column_count: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
  }) as unknown as Line[];
}

function widthsWith(text: string, delimiter: Delimiter): number[] {
  try {
    return linesOf(text, delimiter, SAMPLE_ROWS).map(({ record }) => record.length);
  } catch (error) {
    // The faulty row is reported later, once the rows before it have chosen the delimiter.
    const { records } = error as { records?: number };
    return records ? linesOf(text, delimiter, records).map(({ record }) => record.length) : [];
  }
}

/** The one that gives every row the same number of cells or, for an error that makes sense, comes nearest to it. */
function delimiterOf(text: string): Delimiter {
  const candidates = DELIMITERS.map((delimiter) => {
    const widths = widthsWith(text, delimiter);
    const alike = Map.groupBy(
      widths.filter((width) => width > 1),
      (width) => width,
    );
    const share = Math.max(0, ...Array.from(alike.values(), ({ length }) => length / widths.length));
    return { delimiter, share, splitsHeader: (widths[0] ?? 0) > 1 };
  }).filter(({ share, splitsHeader }) => splitsHeader || share > 0.5);
  const fitting = candidates.filter(({ share }) => share === 1).map(({ delimiter }) => delimiter);
  if (fitting.length > 1)
    throw new Error(`Each of ${quoteAll(fitting)} could be what separates its cells. Set "delimiter".`);
  return candidates.sort((one, other) => other.share - one.share)[0]?.delimiter ?? ",";
}

function filledWidth({ record }: Line): number {
  return record.findLastIndex((cell) => cell !== "") + 1;
}

function columnsOf(header: Line, body: Line[]): string[] {
  const names = header.record.slice(0, filledWidth(header));
  const isUnnamed = (cell: string, at: number): boolean => cell !== "" && !names[at];
  // Tools that number their rows leave that first column without a name.
  if (names[0] === "" && names.length > 1 && body.some(({ record }) => record[0] !== ""))
    names[0] = "column_1";
  const stray = body.find(({ record }) => record.some(isUnnamed));
  if (stray) {
    const [at, headerAt] = [stray.info.lines, header.info.lines];
    const fullest = body
      .slice(0, SAMPLE_ROWS)
      .reduce((best, line) => (filledWidth(line) > filledWidth(best) ? line : best));
    throw new Error(
      `Line ${at} has a value in column ${stray.record.findIndex(isUnnamed) + 1}, which has no name in line ${headerAt}. ` +
        `If line ${headerAt} is a title, set "header_line", probably to ${fullest.info.lines}. Otherwise name the column, quote the cell, or set "delimiter".`,
    );
  }
  const repeated = names.find((name, at) => name !== "" && names.indexOf(name) < at);
  if (repeated !== undefined)
    throw new Error(`Two columns in line ${header.info.lines} are named "${repeated}". Rename one.`);
  return names;
}

function rowOf({ record, info }: Line, names: string[]): Record<string, string> {
  if (record.length < names.length)
    throw new Error(
      `Line ${info.lines} has ${record.length} of the ${names.length} cells that the header has. Complete or remove it.`,
    );
  if (names.length > 1 && names.every((name, at) => name === record[at]))
    throw new Error(`Line ${info.lines} repeats the header. Remove it.`);
  return Object.fromEntries(names.flatMap((name, at) => (name === "" ? [] : [[name, record[at] as string]])));
}

/** Reads CSV as spreadsheets save it. Where a file leaves a doubt, it throws an error that names the line and the way out. */
export function readTable(source: string, options: TableOptions = {}): Table {
  const whole = source.replaceAll(/\r\n?/g, "\n");
  const declared = DELIMITERS.find((mark) => new RegExp(`^"?sep=[${mark}]"?[${mark}]*\n`, "i").test(whole));
  const above = Math.max((options.headerLine ?? 1) - 1, declared ? 1 : 0);
  const text = above === 0 ? whole : whole.split("\n").fill("", 0, above).join("\n");
  const delimiter = options.delimiter ?? declared ?? delimiterOf(text);
  try {
    const [header, ...body] = linesOf(text, delimiter, options.sampleOnly ? SAMPLE_ROWS : MOST_ROWS + 2);
    if (body.length > MOST_ROWS) throw new Error("It has more than 1,000,000 rows. Split it, or use SQL.");
    if (!header && options.headerLine)
      throw new Error(`It has nothing from line ${options.headerLine} on. Check "header_line".`);
    const names = header ? columnsOf(header, body) : [];
    const rows = body.map((line) => rowOf(line, names));
    return { columns: names, rows, lines: body.map(({ info }) => info.lines), delimiter };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Error(`${error.message}. Check the quotes in and above that line.`, { cause: error });
  }
}
