import { SemanticTokensBuilder, type SemanticTokens, type SemanticTokensLegend } from "vscode-languageserver";
import { isReservedName } from "../../language/names.ts";
import { Placer } from "../../language/project/place.ts";
import { type PlacedRead, readsIn } from "../../language/schema/check-uses.ts";
import type { Path } from "../../language/yaml/tree.ts";
import type { Opened } from "../workspace.ts";

export const TOKEN_LEGEND: SemanticTokensLegend = {
  tokenTypes: ["variable", "function", "property"],
  tokenModifiers: ["defaultLibrary"],
};
const [NAME, STEP, FIELD] = [0, 1, 2];
const BUILT_IN = 1;

/** Colours what a grammar cannot know: names in conditions, which have no braces, and which words are steps. */
export function semanticTokens({ file }: Opened): SemanticTokens {
  const tokens = new Map<number, [length: number, type: number, modifiers: number]>();
  for (const document of file.documents) {
    const placer = new Placer(document);
    const add = ({ segments, path }: PlacedRead, prefix: Path): void => {
      for (const [index, within] of segments.entries()) {
        const { start, end } = placer.textSpan({ path: [...prefix, ...path], within });
        const type = index === 0 ? NAME : index === 1 && segments[0].key === "steps" ? STEP : FIELD;
        if (end > start)
          tokens.set(start, [
            end - start,
            type,
            index === 0 && isReservedName(String(within.key)) ? BUILT_IN : 0,
          ]);
      }
    };
    for (const read of readsIn(document.uses)) add(read, []);
    for (const { step, path } of document.steps) for (const read of step.reads) add(read, path);
  }
  const builder = new SemanticTokensBuilder();
  for (const [start, token] of [...tokens].sort(([one], [other]) => one - other)) {
    const { line, character } = file.positionAt(start);
    builder.push(line, character, ...token);
  }
  return builder.build();
}
