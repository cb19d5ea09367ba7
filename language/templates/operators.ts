import { isDeepStrictEqual } from "node:util";
import { type Comparable, Drop, toValue, toValueSync } from "liquidjs";
import { isObject, toText } from "../json.ts";
import { regexFinds } from "./regex.ts";

const NUMERIC = /^\s*[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?\s*$/i;

export function asNumber(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "string" && NUMERIC.test(value) ? Number(value) : undefined;
}

export function describeValue(value: unknown): string {
  const text = JSON.stringify(value ?? null);
  return text.length > 60 ? `${text.slice(0, 60).toWellFormed()}…` : text;
}

export function isTruthy(value: unknown): boolean {
  const plain: unknown = toValue(value);
  return plain !== false && plain !== null && plain !== undefined;
}

function equals(left: unknown, right: unknown): boolean {
  // `nil`, `empty` and `blank` are Drops that know what they equal.
  for (const [one, other] of [
    [left, right],
    [right, left],
  ]) {
    if (one instanceof Drop && "equals" in one)
      return toValueSync((one as unknown as Comparable).equals(other)) === true;
  }
  if (typeof left === "number" || typeof right === "number") return asNumber(left) === asNumber(right);
  return isDeepStrictEqual(left ?? null, right ?? null);
}

function order(left: unknown, right: unknown): number {
  const [one, other]: unknown[] = [toValue(left), toValue(right)];
  const [first, second] = [asNumber(one), asNumber(other)];
  if (first !== undefined && second !== undefined) return first - second;
  // Two texts, such as ISO dates, have an order of their own.
  if (typeof one === "string" && typeof other === "string") return one < other ? -1 : Number(one > other);
  throw new Error(
    `${describeValue(one)} and ${describeValue(other)} cannot be ordered: both must be numbers`,
  );
}

function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(whole)) return whole.some((item) => equals(item, part));
  const wanted: unknown = toValue(part);
  if (wanted === null || wanted === undefined) return false;
  return isObject(whole)
    ? Object.hasOwn(whole, toText(wanted))
    : toText(toValue(whole)).includes(toText(wanted));
}

export const COMPARISONS: Record<string, (left: unknown, right: unknown) => boolean> = {
  "==": equals,
  "!=": (left, right) => !equals(left, right),
  ">": (left, right) => order(left, right) > 0,
  "<": (left, right) => order(left, right) < 0,
  ">=": (left, right) => order(left, right) >= 0,
  "<=": (left, right) => order(left, right) <= 0,
  contains,
  matches: (text, pattern) => regexFinds(toText(pattern), toText(toValue(text))),
};
