import * as z from "zod";
import type { Finding } from "../problems.ts";
import { expandable } from "../schema/roles.ts";

const provider = z.enum(["searxng", "tavily", "brave"]);
export type SearchProvider = z.infer<typeof provider>;

export const searchFields = {
  provider: provider
    .optional()
    .describe("For `search`: who answers. SearXNG needs a `url`, and the others an `api_key`."),
  api_key: expandable.optional().describe("For `search`: the provider's key, such as `${TAVILY_API_KEY}`."),
};

export function checkSearchConnection(spec: {
  type: string;
  provider?: string;
  api_key?: string;
}): Finding[] {
  if (spec.type !== "search" || spec.provider === undefined) return [];
  const needed = spec.provider === "searxng" ? "url" : "api_key";
  if (!(needed in spec)) {
    const message = `The provider "${spec.provider}" needs "${needed}".`;
    return [{ code: "missing-key", path: ["spec"], onKey: true, message }];
  }
  if (needed === "api_key" || spec.api_key === undefined) return [];
  const message = 'SearXNG has no key. For a proxy in front of it, use "headers".';
  return [{ code: "unknown-key", path: ["spec", "api_key"], onKey: true, message }];
}
