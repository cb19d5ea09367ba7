import { A2A_PROTOCOL_VERSION, A2A_VERSION_HEADER, AGENT_CARD_PATH, AgentCard } from "@a2a-js/sdk";
import { DefaultAgentCardResolver } from "@a2a-js/sdk/client";
import { Failure } from "../failure.ts";
import { quoting } from "../http/failures.ts";
import { fetchFor } from "../http/sdk-fetch.ts";
import { readText } from "../http/send.ts";
import { parseJson } from "../../language/parse-json.ts";
import type { Connection } from "../secrets/connections.ts";

/** Many agents still speak version 0.3. */
export const legacyCompat = { enabled: true };

/** The protocol puts the card at the host's root, but a host of several agents keeps one below each. */
function cardPaths({ pathname }: URL): string[] {
  if (pathname.endsWith(".json")) return [pathname];
  return [...new Set([pathname.replace(/\/$/, ""), ""])].map((folder) => `${folder}/${AGENT_CARD_PATH}`);
}

function readCard(who: string, text: string): AgentCard {
  try {
    // A card leaves out its empty lists, which this fills in.
    return AgentCard.fromJSON(
      new DefaultAgentCardResolver({ legacyCompat }).normalizeAgentCard(parseJson(text)),
    );
  } catch (error) {
    throw new Failure(
      "node_error",
      `${who} has a card that cannot be read${quoting((error as Error).message)}`,
    );
  }
}

export async function discoverCard(
  who: string,
  connection: Connection,
  signal: AbortSignal,
): Promise<AgentCard> {
  const { origin, search } = connection.url;
  const fetch = fetchFor(connection, [404]);
  const headers = { accept: "application/json", [A2A_VERSION_HEADER]: A2A_PROTOCOL_VERSION };
  for (const path of cardPaths(connection.url)) {
    const response = await fetch(origin + path + search, { headers, signal });
    if (response.ok) return readCard(who, await readText(response));
    await response.body?.cancel();
  }
  const advice = `Set "url" to the address that has /${AGENT_CARD_PATH} below it, or to the card's own.`;
  throw new Failure("resource_denied", `${who} has no card at ${origin}. ${advice}`);
}
