import { readdir, readFile } from "node:fs/promises";
import { MemoryVectorStore } from "@langchain/classic/vectorstores/memory";
import { mockVector } from "../../runner/models/embed.ts";
import { report } from "./report.js";

await report(async () => {
  const store = new MemoryVectorStore({
    embedQuery: mockVector,
    embedDocuments: (texts) => texts.map(mockVector),
  });
  for (const source of await readdir("corpus")) {
    const passages = (await readFile(`corpus/${source}`, "utf8")).split("\n\n");
    await store.addDocuments(passages.map((pageContent) => ({ pageContent, metadata: { source } })));
  }
  return {
    byVector: async (query) => (await store.similaritySearch(query, 5)).map(({ pageContent }) => pageContent),
  };
});
