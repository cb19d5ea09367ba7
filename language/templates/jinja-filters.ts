/** Jinja's filters, each with its counterpart here. */
export const JINJA_FILTERS = new Map(
  Object.entries({
    default: "default",
    d: "default",
    upper: "upcase",
    lower: "downcase",
    trim: "strip",
    capitalize: "capitalize",
    length: "size",
    first: "first",
    last: "last",
    join: "join",
    replace: "replace",
    dump: "json",
    tojson: "json",
  }),
);
