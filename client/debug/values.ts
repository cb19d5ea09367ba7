import type { DebugProtocol } from "@vscode/debugprotocol";
import { isObject, type Json } from "../../language/json.ts";
import { shortened } from "../../protocol/shorten.ts";

const PREVIEW_LENGTH = 120;

/** A visit's names, or a value among them; or an expression's value, which has no `path`. */
export type Holder = { key: string; path: string[] } | { value: Json };

/** Numbers things for the protocol, from 1. */
export class Handles<Thing> {
  private readonly things: Thing[] = [];

  add(thing: Thing): number {
    return this.things.push(thing);
  }

  get(handle: number | undefined): Thing {
    const thing = this.things[(handle ?? 0) - 1];
    if (thing === undefined) throw new Error("Names can be read only while a step is stopped.");
    return thing;
  }
}

export function fieldsOf(value: Json | undefined): [string, Json][] {
  return Array.isArray(value) || isObject(value) ? Object.entries(value) : [];
}

/** As JSON. A text is whole, since the editor offers it for editing and copying as it is shown. */
export function describe(value: Json, isWhole = false): Pick<DebugProtocol.Variable, "value" | "type"> {
  const json = JSON.stringify(value);
  return {
    value: !isWhole && typeof value === "object" ? shortened(json, PREVIEW_LENGTH) : json,
    type: value === null ? "null" : Array.isArray(value) ? "array" : typeof value,
  };
}

/** The expression that reads a name's field. */
export function expressionFor([name, ...fields]: string[]): string {
  const access = (field: string): string =>
    /^[a-z_][\w-]*$/i.test(field) ? `.${field}` : `[${/^\d+$/.test(field) ? field : JSON.stringify(field)}]`;
  return name + fields.map(access).join("");
}
