import type { IngestStep } from "../../language/steps/ingest.ts";
import { renderText } from "../../language/templates/render.ts";
import { Base } from "../knowledge/base.ts";
import { ingestText } from "../knowledge/ingest.ts";
import type { Executor } from "./executor.ts";

export const ingest: Executor<IngestStep> = {
  async run({ ingest: settings }, context) {
    const source = renderText(settings.source, context.names).trim();
    const base = new Base(settings.knowledge, context, settings);
    return {
      result: { source, chunks: await ingestText(base, source, renderText(settings.text, context.names)) },
    };
  },
};
