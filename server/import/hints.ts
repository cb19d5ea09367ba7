import type { CodeAction, CodeActionParams, Diagnostic } from "vscode-languageserver";
import { importHint } from "../../language/import/hint.ts";
import { isYamlPath, SourceFile } from "../../language/project/source-file.ts";
import { diagnosticOf } from "../diagnostics.ts";

/** For an open file that no project reads: JSON, and other systems' YAML of no kind of ours. Undefined for the rest. */
export function foreignDiagnostics(path: string, text: string): Diagnostic[] | undefined {
  const isJson = /\.json$/i.test(path);
  if (!isJson && !isYamlPath(path)) return undefined;
  const file = new SourceFile(path, text);
  if (!isJson && file.isCandidate) return undefined;
  const hint = importHint(path, file.text);
  if (hint) return [diagnosticOf(file, hint)];
  return isJson ? [] : undefined;
}

export function importActions({ textDocument, context }: CodeActionParams): CodeAction[] {
  const title = "Import into an Agent Graph project";
  return context.diagnostics
    .filter(({ code }) => code === "foreign-format")
    .map((hint) => ({
      title,
      kind: "quickfix",
      isPreferred: true,
      diagnostics: [hint],
      command: { title, command: "agentGraph.import", arguments: [{ uri: textDocument.uri }] },
    }));
}
