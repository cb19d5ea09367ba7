import { type Context, defaultOperators, type FilterImplOptions, filters, Liquid, toValue } from "liquidjs";
import { toText } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { asNumber, COMPARISONS, describeValue } from "./operators.ts";
import { MENDED_FILTERS, TEXT_FILTERS } from "./text-filters.ts";

/** No template can write this name. Where it has a value, that is the time that "now" stands for. */
export const CLOCK = "#now";
/** Likewise, the zone that `date` shows a moment in. */
export const ZONE = "#zone";

export const liquid = new Liquid({
  operators: { ...defaultOperators, ...COMPARISONS },
  groupedExpressions: true,
  strictVariables: true,
  templates: {},
  timezoneOffset: 0,
  locale: "en-US",
  renderLimit: LIMITS.renderMilliseconds,
  memoryLimit: LIMITS.renderedCharacters,
});

// These read files, or print a value past the escaping of its destination.
for (const tag of ["include", "render", "layout", "block", "echo", "liquid", "cycle", "tablerow"]) {
  delete liquid.tags[tag];
}
for (const filter of ["raw", "sample"]) delete liquid.filters[filter];

liquid.registerFilter("optional", (value: unknown) => value ?? null);

type Handler = Extract<FilterImplOptions, (...parameters: never[]) => unknown>;

/** Passes the filters' input, and their arguments if asked, through `prepare`. */
function adapt(
  names: string,
  prepare: (value: unknown, filter: string, context: Context) => unknown,
  withArguments = false,
): void {
  for (const name of names.split(" ")) {
    const original = filters[name] as Handler;
    liquid.registerFilter(name, function (value: unknown, ...rest: unknown[]): unknown {
      const prepared = withArguments ? rest.map((argument) => prepare(argument, name, this.context)) : rest;
      return original.call(this, prepare(value, name, this.context), ...prepared);
    });
  }
}

/** Liquid would print `[object Object]`. */
function printable(value: unknown): unknown {
  return typeof value === "object" && value !== null ? toText(value) : value;
}

adapt("append prepend replace replace_first replace_last", printable, true);
adapt("upcase downcase capitalize strip lstrip rstrip strip_newlines squish normalize_whitespace", printable);
adapt("truncatewords remove remove_first remove_last split number_of_words slugify", printable);
adapt("escape escape_once xml_escape url_encode cgi_escape uri_escape base64_encode sha256", printable);
adapt("join array_to_sentence_string", (list) =>
  Array.isArray(list) ? list.map(printable) : printable(list),
);

for (const [name, filter] of Object.entries(TEXT_FILTERS))
  liquid.registerFilter(name, (value: unknown, ...rest: unknown[]) =>
    filter(toText(toValue(value)), ...rest),
  );
for (const [name, filter] of Object.entries(MENDED_FILTERS)) {
  liquid.registerFilter(name, function (value: unknown, ...rest: unknown[]): unknown {
    return typeof value === "string"
      ? filter(value, ...rest)
      : (filters[name] as Handler).call(this, value, ...rest);
  });
}

// Liquid would count anything that is not a number as 0.
adapt(
  "plus minus times divided_by modulo abs ceil floor round at_least at_most",
  (value, filter) => {
    const number = typeof value === "boolean" ? value : asNumber(value);
    if (number === undefined) throw new Error(`"${filter}" needs a number, but got ${describeValue(value)}`);
    return number;
  },
  true,
);

// JavaScript would read a date that names no zone in the machine's own.
adapt(
  "date date_to_xmlschema date_to_rfc822 date_to_string date_to_long_string",
  (date, _filter, context) => {
    if (date === "now" || date === "today")
      return context.getRegister<(() => unknown) | undefined>(CLOCK)?.() ?? date;
    const isComplete = /^(?:\d+|\d{4}-\d\d-\d\d)$|:\d\d(?:\.\d+)? ?(?:Z|[-+]\d\d:?\d\d)$|\b[A-Z]{2}[TC]\b/;
    if (typeof date !== "string" || isComplete.test(date)) return date;
    const inUtc = /^\d{4}-\d\d-\d\dT/.test(date) ? `${date}Z` : `${date} UTC`;
    return Number.isNaN(Date.parse(inUtc)) ? date : inUtc;
  },
);

// A date that names no zone is no moment, so it is shown as it was written.
const dateInUtc = liquid.filters.date as Handler;
liquid.registerFilter("date", function (value: unknown, format?: unknown, zone?: unknown): unknown {
  const isMoment =
    typeof value !== "string" || /^(?:now|today|\d+)$|:\d\d(?:\.\d+)? ?(?:Z|[-+]\d\d:?\d\d)$/.test(value);
  const own = isMoment ? this.context.getRegister<(() => unknown) | undefined>(ZONE)?.() : undefined;
  return dateInUtc.call(this, value, format, zone ?? own ?? undefined);
});
