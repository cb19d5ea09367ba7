import { inlineModel, type ModelSpec } from "../documents/agent-model.ts";
import { type Chunking, chunkingOf, type KnowledgeSpec } from "../documents/knowledge.ts";
import type { Finding } from "../problems.ts";
import type { Document, Reference } from "../project/document.ts";
import { pathFault } from "../project/files.ts";
import type { Project } from "../project/project.ts";
import type { Path } from "../yaml/tree.ts";

export function checkChunking(written: Partial<Chunking> | undefined, path: Path): Finding[] {
  const { size, overlap } = chunkingOf(written);
  if (overlap <= size / 2) return [];
  const message = `The overlap is at most half of the size, which is ${size}.`;
  return [{ code: "invalid-value", path: [...path, "overlap"], message }];
}

function sourceFault(path: string): string | undefined {
  return path.includes("*") ? 'This is a folder or a file. Write patterns under "include".' : pathFault(path);
}

export function checkKnowledge({ sources = [], chunking }: KnowledgeSpec): Finding[] {
  const faults = sources.flatMap(({ path }, index): Finding | [] => {
    const message = sourceFault(path);
    return message ? { code: "invalid-value", path: ["spec", "sources", index, "path"], message } : [];
  });
  return [...faults, ...checkChunking(chunking, ["spec", "chunking"])];
}

export function checkCanEmbed(
  { kind, name, path }: Reference,
  from: Document,
  project: Project,
): Pick<Finding, "code" | "message"> | undefined {
  if (kind !== "AgentModel" || path.at(-2) !== "embedding") return undefined;
  const spec =
    (project.find(kind, name, from.file)[0]?.validSpec as ModelSpec | undefined) ?? inlineModel(name);
  if (spec?.provider !== "anthropic" && spec?.provider !== "vscode") return undefined;
  return {
    code: "unusable-resource",
    message: `The provider "${spec.provider}" makes no embeddings. Use openai, azure, gemini, ollama or litellm.`,
  };
}
