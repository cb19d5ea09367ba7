import { stringify } from "csv-stringify/sync";
import { isObject, type Json, type JsonObject, own, toText } from "../../language/json.ts";
import type { Delimiter } from "../../language/steps/file-fields.ts";
import { quoteAll } from "../../language/suggest.ts";
import { describeValue } from "../../language/templates/operators.ts";
import { readTable } from "../../language/read-table.ts";

export interface Layout {
  columns?: string[];
  delimiter: Delimiter;
}

/** A spreadsheet would run such a cell as a formula. A number such as "-12.50" is none. */
function cellOf(value: Json | undefined): string {
  const text = toText(value);
  return /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !/^-\d+(?:\.\d+)?(?:e[-+]?\d+)?$/.test(text)
    ? `'${text}`
    : text;
}

function rowsIn(content: Json): JsonObject[] {
  return (Array.isArray(content) ? content : [content]).map((row) => {
    if (isObject(row)) return row;
    throw new Error(
      `A row of CSV has values by column, which ${describeValue(row)} has not. To write text as it is, set "format: text".`,
    );
  });
}

/** The text to add to `before`, which may be empty. Rows follow the header and the delimiter that are there. */
export function writeTable(content: Json, layout: Layout, before: string): string {
  const rows = rowsIn(content);
  const fields = layout.columns ?? [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const existing = before.trim() === "" ? undefined : readTable(before, { sampleOnly: true });
  const header = existing?.columns ?? fields.map(cellOf);
  const byHeading = new Map(fields.map((field) => [cellOf(field), field]));
  const foreign = [...byHeading.keys()].filter((heading) => !header.includes(heading));
  if (foreign.length > 0) throw new Error(`Its header has no column for ${quoteAll(foreign)}.`);
  const absent = layout.columns?.filter(
    (name) => rows.length > 0 && !rows.some((row) => Object.hasOwn(row, name)),
  );
  if (absent?.length) throw new Error(`"columns" names ${quoteAll(absent)}, which no row has.`);
  if (header.length === 0) return "";

  const cells = rows.map((row) =>
    header.map((heading) =>
      byHeading.has(heading) ? cellOf(own(row, byHeading.get(heading) as string)) : "",
    ),
  );
  return stringify(existing ? cells : [header, ...cells], {
    delimiter: existing?.delimiter ?? layout.delimiter,
    record_delimiter: /\r\n|\r/.exec(/^.*(?:\r\n?|\n)/.exec(before)?.[0] ?? "")?.[0] ?? "\n",
    // A spreadsheet may split at another delimiter than this file's, and so find a formula inside a cell.
    quoted_match: /[,;\t|\r\n]|^\s|\s$/,
  });
}
