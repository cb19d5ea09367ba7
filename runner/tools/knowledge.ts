import { toText } from "../../language/json.ts";
import { DEFAULT_PASSAGES } from "../../language/steps/search.ts";
import type { ToolEntry } from "../../language/steps/tools.ts";
import { citedText } from "../knowledge/ranking.ts";
import { searchKnowledge } from "../knowledge/search.ts";
import type { Tool } from "./tool.ts";

/** The model gives only the query, so it can reach no other base. */
export function knowledgeTool(name: string, about: string | undefined, entry: ToolEntry): Tool {
  const { limit = DEFAULT_PASSAGES, timeout } = entry;
  return {
    name: `search_${name}`,
    kind: "Search",
    isRead: true,
    description:
      `Searches the documents of "${name}", and gives passages with their sources. ${about ?? ""}`.trim(),
    parameters: {
      type: "object",
      properties: {
        query: { type: "string", description: "What to look for, in the words the documents would use." },
      },
      required: ["query"],
    },
    async run({ query }, context) {
      const hits = await searchKnowledge({ knowledge: [name], text: toText(query), limit, timeout }, context);
      return citedText(hits) || "Nothing was found. Try other words.";
    },
  };
}
