import { chunkingOf } from "../../language/documents/knowledge.ts";
import type { SplitStep } from "../../language/steps/split.ts";
import { renderText } from "../../language/templates/render.ts";
import { splitText } from "../knowledge/chunks.ts";
import type { Executor } from "./executor.ts";

export const split: Executor<SplitStep> = {
  run: ({ split: settings }, { names }) => ({
    result: splitText(renderText(settings.text, names), chunkingOf(settings)),
  }),
};
