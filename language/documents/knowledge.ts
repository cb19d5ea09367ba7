import * as z from "zod";
import { oneOrMore, reference } from "../schema/roles.ts";
import { resourceAccess } from "./access.ts";
import { envelope, metadata } from "./envelope.ts";

const DEFAULT_CHUNK_SIZE = 1000;
export const DEFAULT_INCLUDE = "**/*.{md,markdown,mdx,txt,html,htm,pdf,docx}";

export const chunkingFields = {
  size: z
    .int()
    .min(10)
    .max(100_000)
    .optional()
    .describe(`The most characters in a chunk. The default is ${DEFAULT_CHUNK_SIZE}.`),
  overlap: z
    .int()
    .min(0)
    .optional()
    .describe(
      "The most characters that a chunk repeats from the one before, up to half of `size`. The default is 0.",
    ),
};

export interface Chunking {
  size: number;
  overlap: number;
}

export function chunkingOf({ size = DEFAULT_CHUNK_SIZE, overlap = 0 }: Partial<Chunking> = {}): Chunking {
  return { size, overlap };
}

export const embeddingModel = reference("AgentModel").describe(
  "An `AgentModel`, or `provider/name`, that makes embeddings. Anthropic and `vscode` have none.",
);

const globs = oneOrMore(z.string().min(1));

const source = z.strictObject({
  path: z
    .string()
    .min(1)
    .describe("A folder or a file, from the project's folder or the connection's root. `.` is all of it."),
  connection: reference("Connection").optional().describe("A `Connection` of type `storage` that holds it."),
  include: globs
    .optional()
    .describe("Globs of the folder's files to index. The default is Markdown, text, HTML, PDF and DOCX."),
  exclude: globs.optional().describe("Globs of the files and folders to leave out."),
});

const spec = z.strictObject({
  sources: z.array(source).optional().describe("Where the documents are. Ingest steps can add others."),
  chunking: z.strictObject(chunkingFields).optional().describe("How documents are cut into passages."),
  embedding: z
    .strictObject({
      model: embeddingModel,
      query_prefix: z.string().optional().describe("Put before each query, for a model trained with one."),
      document_prefix: z.string().optional().describe("Put before each passage, likewise."),
    })
    .optional()
    .describe("With a model, a search goes by meaning as well as by words."),
  access: resourceAccess.optional(),
});

export type KnowledgeSource = z.infer<typeof source>;
export type KnowledgeSpec = z.infer<typeof spec>;

export const knowledgeSchema = envelope(
  "Knowledge",
  "Documents for Search steps and agents to look things up in.",
  {
    metadata,
    spec: spec.describe("The sources, and how they are indexed."),
  },
);
