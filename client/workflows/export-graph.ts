import * as vscode from "vscode";
import { exportGraph, type GraphFormat } from "../../protocol/graph-export.ts";
import { showProblem } from "../editor/messages.ts";
import { toLocation } from "../editor/ranges.ts";
import type { LanguageService } from "../language-service.ts";
import type { Workflow } from "./choose-workflow.ts";

/** Opens the text in an untitled editor, from where it can be copied or saved. */
export async function showExport(
  language: LanguageService,
  { ref }: Workflow,
  format: GraphFormat,
): Promise<void> {
  const { picture, problems } = await language.graph(ref);
  const error = problems.find(({ severity }) => severity === "error");
  if (error) void showProblem(error.message, toLocation(ref.uri, error.range));
  if (!picture) return;
  const document = await vscode.workspace.openTextDocument({
    language: format === "json" ? "json" : "plaintext",
    content: exportGraph(picture, format),
  });
  await vscode.window.showTextDocument(document);
}
