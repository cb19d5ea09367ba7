/** The editor reads marks in some plain strings. These keep text from a user, a server or a model as text. */

/** Notifications and prompts turn `[text](command:…)` into a link, and a model's words must not become one. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** The editor would draw `$(name)` in a label as an icon. */
export function plain(text: string): string {
  return text.replaceAll("$(", String.raw`\$(`);
}
