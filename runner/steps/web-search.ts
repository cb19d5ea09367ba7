import type { WebSearchStep } from "../../language/steps/web-search.ts";
import { renderText } from "../../language/templates/render.ts";
import { Failure } from "../failure.ts";
import { searchWeb } from "../web-search/search.ts";
import type { Executor } from "./executor.ts";

const DEFAULT_TIMEOUT_SECONDS = 30;
const DEFAULT_RESULTS = 5;

export const webSearch: Executor<WebSearchStep> = {
  async run({ search }, context) {
    const { connection, max_results: count = DEFAULT_RESULTS, within } = search;
    const query = renderText(search.query, context.names).trim();
    if (query === "")
      throw new Failure("invalid_input", 'The "query" is empty, so there is nothing to search for.');
    const engine = context.resources.searchEngine(connection);
    const question = { query, count, ...(within && { within }) };
    const result = await context.call({
      request: { connection, ...question },
      timeoutSeconds: search.timeout ?? DEFAULT_TIMEOUT_SECONDS,
      retry: search.retry,
      send: async ({ signal }) => ({ response: await searchWeb(question, engine, signal) }),
      accept: (pages) => pages,
    });
    return { result };
  },
};
