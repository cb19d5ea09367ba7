import { asList, isObject, type Json } from "../../language/json.ts";
import {
  type Dialect,
  HOLE,
  holeFault,
  placeholderFault,
  skeletonOf,
  textBefore,
} from "../../language/sql/statement.ts";
import { type Names, renderParts } from "../../language/templates/render.ts";
import { Failure } from "../failure.ts";

export type SqlValue = string | number | boolean | null;

export interface Statement {
  text: string;
  values: SqlValue[];
  writes: boolean;
  maxRows: number;
}

/** SQLite's limit, which is the lowest of the three. */
const MOST_PARAMETERS = 32_766;

/** Only SQLite takes `IN ()`. */
function emptyList(dialect: Dialect, isNegated: boolean): string {
  if (dialect === "postgresql") return isNegated ? "<> ALL ('{}'" : "= ANY ('{}'";
  return `${isNegated ? "NOT " : ""}IN (${dialect === "mysql" ? "SELECT NULL FROM DUAL WHERE FALSE" : ""}`;
}

/** No value ever becomes part of the text, however the text around it is read. */
export function bind(query: string, names: Names, dialect: Dialect): Pick<Statement, "text" | "values"> {
  const parts = renderParts(query, names);
  const skeleton = skeletonOf(
    parts.map((part) => (typeof part === "string" ? part : HOLE)).join(""),
    dialect,
  );
  const refuse = (fault: string | undefined): void => {
    if (fault) throw new Failure("invalid_graph", fault);
  };
  refuse(placeholderFault(skeleton, dialect));

  const values: SqlValue[] = [];
  const placeholder = (value: Json): string => {
    values.push(Array.isArray(value) || isObject(value) ? JSON.stringify(value) : value);
    return dialect === "postgresql" ? `$${values.length}` : "?";
  };
  let text = "";
  let at = 0;
  for (const part of parts) {
    if (typeof part === "string") {
      text += part;
      at += part.length;
      continue;
    }
    refuse(holeFault(skeleton, at, at + 1));
    const [lead, not, parenthesis] = /\b(not\s+)?in\s*(\(\s*)?$/i.exec(textBefore(skeleton, at++)) ?? [];
    if (lead === undefined) text += placeholder(part.value);
    else {
      const items = asList(part.value).map(placeholder).join(", ");
      const opened = items === "" ? emptyList(dialect, Boolean(not)) : `${not ?? ""}IN (${items}`;
      text = text.slice(0, -lead.length) + opened + (parenthesis ? "" : ")");
    }
  }
  if (values.length > MOST_PARAMETERS)
    throw new Failure("invalid_input", "A statement takes at most 32,766 values. Send the list in parts.");
  return { text, values };
}
