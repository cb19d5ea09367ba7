import { asList, toText } from "../../language/json.ts";
import type { EmbeddingStep } from "../../language/steps/embedding.ts";
import { renderValue } from "../../language/templates/render.ts";
import { Failure } from "../failure.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../knowledge/base.ts";
import { batchLength, embed } from "../models/embed.ts";
import { servedBy } from "../models/endpoint.ts";
import type { Executor } from "./executor.ts";

export const embedding: Executor<EmbeddingStep> = {
  async run({ embedding: { model, text, timeout, retry } }, context) {
    const given = renderValue(text, context.names);
    const texts = asList(given).map(toText);
    if (texts.some((one) => one.trim() === ""))
      throw new Failure("invalid_input", "An empty text has no embedding.");
    const endpoint = context.resources.model(model);
    const vectors: number[][] = [];
    while (texts.length > 0) {
      const batch = texts.splice(0, batchLength(texts));
      const embedded = await context.call({
        request: { model, texts: batch },
        timeoutSeconds: timeout ?? endpoint.spec.timeout ?? DEFAULT_TIMEOUT_SECONDS,
        retry,
        isLocal: endpoint.spec.provider === "mock",
        details: () => ({ served_by: servedBy(endpoint) }),
        mock: endpoint.spec.provider === "mock",
        async send({ signal }) {
          const { vectors: response, usage } = await embed(endpoint, batch, signal);
          return { response, usage };
        },
        accept: (response) => response,
      });
      vectors.push(...embedded);
    }
    return { result: Array.isArray(given) ? vectors : vectors[0] };
  },
};
