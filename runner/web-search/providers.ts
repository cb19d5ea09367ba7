/** How each provider is asked, and where its answer has the pages. */
import type { SearchProvider } from "../../language/documents/search-connection.ts";
import type { JsonObject } from "../../language/json.ts";

export type Question = { query: string; count: number; within?: "day" | "month" | "year" };

interface Wire {
  /** Its own address, if it has one. */
  address?: string;
  path: string;
  keyHeaders?(key: string): Record<string, string>;
  /** A body is posted as JSON. */
  request(question: Question): { parameters?: Record<string, string>; body?: JsonObject };
  resultsAt: string[];
  snippetField: string;
  /** A field that marks an answer as the provider's, where one without pages leaves their list out. */
  markedBy?: string;
  /** By status. */
  advice?: Record<number, string>;
}

export const WIRES: Record<SearchProvider, Wire> = {
  searxng: {
    path: "/search",
    request: ({ query, within }) => ({
      parameters: { q: query, format: "json", ...(within && { time_range: within }) },
    }),
    resultsAt: ["results"],
    snippetField: "content",
    advice: { 403: 'SearXNG answers so unless "json" is listed under "search.formats" in its settings.yml.' },
  },
  tavily: {
    address: "https://api.tavily.com",
    path: "/search",
    keyHeaders: (key) => ({ authorization: `Bearer ${key}` }),
    request: ({ query, count, within }) => ({
      body: { query, max_results: count, ...(within && { time_range: within }) },
    }),
    resultsAt: ["results"],
    snippetField: "content",
  },
  brave: {
    address: "https://api.search.brave.com",
    path: "/res/v1/web/search",
    keyHeaders: (key) => ({ "x-subscription-token": key }),
    request: ({ query, count, within }) => ({
      parameters: {
        q: query,
        count: String(count),
        text_decorations: "false",
        ...(within && { freshness: { day: "pd", month: "pm", year: "py" }[within] }),
      },
    }),
    resultsAt: ["web", "results"],
    snippetField: "description",
    markedBy: "query",
  },
};
