import { asList } from "../../language/json.ts";
import { DEFAULT_PASSAGES, type SearchStep } from "../../language/steps/search.ts";
import { renderText } from "../../language/templates/render.ts";
import { citedText } from "../knowledge/ranking.ts";
import { searchKnowledge } from "../knowledge/search.ts";
import type { Executor } from "./executor.ts";

export const search: Executor<SearchStep> = {
  async run({ search: settings }, context) {
    const { knowledge, query, limit = DEFAULT_PASSAGES, format } = settings;
    const text = renderText(query, context.names);
    const hits = await searchKnowledge({ ...settings, knowledge: asList(knowledge), text, limit }, context);
    return { result: format === "list" ? hits : citedText(hits) };
  },
};
