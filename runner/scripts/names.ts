import type { Json } from "../../language/json.ts";
import { remembered } from "../../language/remembered.ts";
import { mentionsIn } from "../../language/scripts/mentions.ts";
import type { Names } from "../../language/templates/render.ts";

/** Words in comments and texts count too: a name too many costs a copy, and one too few breaks the script. */
const wantedBy = remembered((code: string) => {
  const mentions = mentionsIn(code);
  const fields = mentions.filter(({ name }) => name.key === "steps").map(({ field }) => field?.key);
  return {
    words: [...new Set(mentions.map(({ name }) => String(name.key)))],
    stepIds: fields.includes(undefined) ? undefined : fields.map(String),
  };
});

/** Only what the code mentions, so that a step's cost does not grow with the run before it. */
export function namesFor(code: string, names: Names): Record<string, Json | undefined> {
  const { words, stepIds } = wantedBy(code);
  const valueOf = (word: string): Json | undefined => {
    if (word !== "steps" || !stepIds) return names.get(word);
    const results = stepIds.map((id) => [id, names.step(id)]);
    return Object.fromEntries(results.filter(([, result]) => result !== undefined)) as Json;
  };
  return Object.fromEntries(words.map((word) => [word, valueOf(word)]));
}
