/** How many `{{` and `{%` a text has. This needs no Liquid, so a text can be refused before it is parsed. */
export function tagsIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("{"); at !== -1; at = text.indexOf("{", at + 1)) {
    if (text[at + 1] === "{" || text[at + 1] === "%") count++;
  }
  return count;
}
