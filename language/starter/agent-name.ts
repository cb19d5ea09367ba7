const LONGEST_NAME = 48;

/** What someone types for a name, as the name of a workflow and of its file. Empty if it has no letter or digit. */
export function agentName(typed: string): string {
  const words =
    typed
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  return Array.from(words.join("-")).slice(0, LONGEST_NAME).join("").replace(/-$/, "");
}

export function agentFile(name: string): string {
  return `${name}.agent.yaml`;
}
