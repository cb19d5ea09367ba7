import type { JsonObject } from "../../language/json.ts";

/** What a run keeps of a tool that a server lists. */
export type ListedTool = {
  name: string;
  description: string;
  parameters: JsonObject;
  isRead: boolean;
  isIdempotent: boolean;
};
