import { isWebAddress } from "../../language/checks/resources.ts";
import { toText } from "../../language/json.ts";
import { Failure } from "../failure.ts";
import type { Reach } from "../http/guarded.ts";
import { BUILT_IN, type Tool } from "./tool.ts";

const DEFAULT_TIMEOUT_SECONDS = 30;

/** With `allow` it reaches those hosts alone, private or not unless `publicOnly`. Without, it reaches every public address. */
export function fetchUrlTool({ timeout, ...reach }: Reach & { timeout?: number }): Tool {
  const url = { type: "string", description: "The whole URL, starting with https:// or http://." };
  const hosts = reach.allow ? ` It reaches only these hosts: ${reach.allow.join(", ")}.` : "";
  return {
    kind: BUILT_IN,
    name: "fetch_url",
    description: `Fetches a web page or a text file, and returns its readable text.${hosts}`,
    parameters: { type: "object", properties: { url }, required: ["url"], additionalProperties: false },
    isRead: true,
    async run(args, context) {
      const address = toText(args.url);
      if (!isWebAddress(address))
        throw new Failure("invalid_input", 'Write a whole URL, starting with "https://" or "http://".');
      return context.call({
        request: { method: "GET", url: address },
        timeoutSeconds: timeout ?? DEFAULT_TIMEOUT_SECONDS,
        async send({ signal }) {
          const { fetchPage } = await import("../http/page.ts");
          return { response: await fetchPage(new URL(address), reach, signal) };
        },
        accept: (text) => text,
      });
    },
  };
}
