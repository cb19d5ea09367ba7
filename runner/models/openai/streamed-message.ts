import { isObject, type Json, type JsonObject, own, toText, valueAt } from "../../../language/json.ts";
import type { ReceivedCall } from "../answer.ts";
import { argumentsIn } from "../history.ts";

/** The fields that come in pieces. Any other is sent whole, by some servers in every chunk. */
const IN_PIECES = [
  "content",
  "refusal",
  "arguments",
  "reasoning",
  "reasoning_content",
  "thinking",
  "text",
  "summary",
];

/** Gateways stream a block of reasoning as many items of a list, the last with its signature. */
function continuesBlock(last: Json | undefined, item: Json): last is JsonObject {
  if (!isObject(last) || !isObject(item) || last.signature) return false;
  return last.type === item.type && last.index === item.index && IN_PIECES.some((key) => key in last);
}

function appended(items: Json[], more: Json[]): Json[] {
  for (const item of more) {
    const last = items.at(-1);
    if (continuesBlock(last, item)) merge(last, item as JsonObject);
    else items.push(item);
  }
  return items;
}

function merge(whole: JsonObject, piece: JsonObject): JsonObject {
  for (const [key, value] of Object.entries(piece)) {
    const before = own(whole, key);
    if (value === null || value === "" || key === "__proto__") continue;
    if (Array.isArray(value)) whole[key] = appended(Array.isArray(before) ? before : [], value);
    else if (isObject(value)) whole[key] = merge(isObject(before) ? before : {}, value);
    else whole[key] = IN_PIECES.includes(key) ? toText(before) + toText(value) : value;
  }
  return whole;
}

interface Draft {
  index: Json | undefined;
  fields: JsonObject;
}

/** Puts an assistant's message together from its deltas, with every field that the server added. */
export class StreamedMessage {
  private readonly fields: JsonObject = {};
  private readonly drafts: Draft[] = [];

  add({ tool_calls: calls, ...rest }: JsonObject): void {
    merge(this.fields, rest);
    for (const { index, ...piece } of Array.isArray(calls) ? calls.filter(isObject) : []) {
      const draft = this.continuedBy(index ?? undefined, piece) ?? this.begin(index ?? undefined);
      merge(draft.fields, piece);
    }
  }

  get refusal(): string {
    return toText(this.fields.refusal);
  }

  get calls(): ReceivedCall[] {
    return this.drafts.map(({ fields }) => ({
      id: toText(fields.id),
      name: toText(valueAt(fields, ["function", "name"])),
      arguments: toText(valueAt(fields, ["function", "arguments"])),
    }));
  }

  get native(): JsonObject {
    return { ...this.fields, tool_calls: this.drafts.map(({ fields }) => fields) };
  }

  private begin(index: Draft["index"]): Draft {
    const draft = { index, fields: {} };
    this.drafts.push(draft);
    return draft;
  }

  /** By id, then index, then position: some servers send no index, and some send 0 for every call. */
  private continuedBy(index: Draft["index"], piece: JsonObject): Draft | undefined {
    const name = valueAt(piece, ["function", "name"]);
    const fits = (draft: Draft): boolean => index === undefined || draft.index === index;
    if (piece.id)
      return this.drafts.findLast((draft) => draft.fields.id === piece.id && (!name || fits(draft)));
    const draft = this.drafts.findLast(fits);
    if (!name) return draft ?? this.drafts.at(-1);
    return draft && isAnotherCall(draft, piece) ? undefined : draft;
  }
}

/** Without an id, a name may be repeated in each piece of one call, or begin the next call. */
function isAnotherCall({ fields }: Draft, piece: JsonObject): boolean {
  const [name, next] = [fields, piece].map((call) => valueAt(call, ["function", "name"]));
  const [written, more] = [fields, piece].map((call) => toText(valueAt(call, ["function", "arguments"])));
  return name !== undefined && (name !== next || (more !== "" && argumentsIn(written ?? "") !== undefined));
}
