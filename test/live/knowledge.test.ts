import assert from "node:assert/strict";
import { DOCS, knowledge, library } from "../support/knowledge.ts";
import { document } from "../support/project.ts";

const { LIVE_MODEL_PROVIDER, LIVE_EMBEDDING_NAME, LIVE_MODEL_URL } = process.env;

const FILES = {
  "docs/a.md": "Parcels leave our warehouse on working days.",
  "docs/b.md": "Refunds are paid within five days.",
  "docs/c.md": "Store batteries indoors during winter.",
  "docs/d.md": "Part ZX-4410 fits every frame.",
};

describe("on a real embedding model", () => {
  it("a search finds a paraphrase that words alone miss, and still finds a part number", async () => {
    const folder = library(FILES);
    const paraphrase = "Can I get my money back?";
    assert.deepEqual(await folder.sources(paraphrase), []);

    const model = `provider: ${LIVE_MODEL_PROVIDER}\nmodel: ${LIVE_EMBEDDING_NAME}\napi_base: ${LIVE_MODEL_URL}`;
    folder.write(
      "kb.yaml",
      knowledge(`${DOCS}\nembedding: { model: embedder }`) + document("AgentModel", "embedder", model),
    );
    const { output, usage, mock } = await folder.run(paraphrase);
    assert.deepEqual([output[0].source, mock], ["docs/b.md", false]);
    assert.ok(usage.input_tokens > 0);
    assert.equal((await folder.sources("When will my package ship?"))[0], "docs/a.md");
    assert.equal((await folder.sources("4410"))[0], "docs/d.md");
  });
});
