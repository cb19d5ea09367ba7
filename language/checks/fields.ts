import type { Finding } from "../problems.ts";
import { derived } from "../remembered.ts";
import { describeType, fieldsOf, fieldType, type ValueType } from "../schema/types.ts";
import { didYouMean, quoteAll, shortlister } from "../suggest.ts";
import type { Segment } from "../templates/reads.ts";

/** A finding about one part of a read, before it is given the read's path. */
export interface ReadFault extends Omit<Finding, "path"> {
  within: Segment;
}

const namesOf = derived((fields: object) => {
  const known = Object.keys(fields);
  return { known, like: shortlister(known) };
});

export function checkFields(
  type: ValueType,
  segments: readonly Segment[],
  from: number,
  remedy = "",
): ReadFault | undefined {
  let current = type;
  for (let index = from; index < segments.length && current; index++) {
    const within = segments[index] as Segment;
    const field = fieldType(current, within.key);
    if (field === "absent") {
      const owner = segments
        .slice(0, index)
        .map(({ key }, at) => (typeof key === "number" ? `[${key}]` : at > 0 ? `.${key}` : key))
        .join("");
      const { known, like } = namesOf(fieldsOf(current));
      const advice =
        known.length > 0
          ? `Its fields are ${quoteAll(known)}.`
          : `It is ${describeType(current)}.${index === from ? remedy : ""}`;
      return {
        code: "unknown-field",
        within,
        ...didYouMean(
          `"${owner}" has no field "${within.key}".`,
          String(within.key),
          like(String(within.key)),
          advice,
        ),
      };
    }
    current = field;
  }
  return undefined;
}
