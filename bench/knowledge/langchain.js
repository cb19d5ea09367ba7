import { readdir, readFile } from "node:fs/promises";
import { MemoryVectorStore } from "@langchain/classic/vectorstores/memory";
import { mockVector } from "../../runner/models/embed.ts";
import { report } from "./report.js";

/** As many as a `Search` step takes from each ranking. */
const CANDIDATES = 50;
const textsOf = (documents) => documents.slice(0, 5).map(({ pageContent }) => pageContent);

/** LangChain's ensemble of the vectors and of BM25, for which MiniSearch has an inverted index. */
async function hybridOver(store, documents) {
  const [{ EnsembleRetriever }, { BaseRetriever }, { default: MiniSearch }] = await Promise.all([
    import("@langchain/classic/retrievers/ensemble"),
    import("@langchain/core/retrievers"),
    import("minisearch"),
  ]);
  const index = new MiniSearch({ fields: ["text"] });
  index.addAll(documents.map(({ pageContent }, id) => ({ id, text: pageContent })));
  class WordRetriever extends BaseRetriever {
    lc_namespace = ["bench"];
    async _getRelevantDocuments(query) {
      return index
        .search(query)
        .slice(0, CANDIDATES)
        .map(({ id }) => documents[id]);
    }
  }
  return new EnsembleRetriever({ retrievers: [new WordRetriever(), store.asRetriever(CANDIDATES)] });
}

await report(async () => {
  const store = new MemoryVectorStore({
    embedQuery: mockVector,
    embedDocuments: (texts) => texts.map(mockVector),
  });
  const all = [];
  for (const source of await readdir("corpus")) {
    const passages = (await readFile(`corpus/${source}`, "utf8")).split("\n\n");
    const documents = passages.map((pageContent) => ({ pageContent, metadata: { source } }));
    await store.addDocuments(documents);
    all.push(...documents);
  }
  if (process.argv[3] !== "hybrid")
    return { byVector: async (query) => textsOf(await store.similaritySearch(query, 5)) };
  const ensemble = await hybridOver(store, all);
  return { inFull: async (query) => textsOf(await ensemble.invoke(query)) };
});
