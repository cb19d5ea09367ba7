import * as vscode from "vscode";
import type { GraphNode } from "../../protocol/outline.ts";
import { plain } from "../editor/escaping.ts";

/** A long graph does not fit the screen at a size that can be read. */
export async function pickStep(nodes: GraphNode[]): Promise<string | undefined> {
  const items = nodes
    .filter(({ role }) => role === undefined)
    .map(({ id, icon, kind, title }) => ({
      id,
      label: `$(${icon}) ${plain(id)}`,
      description: plain([kind, title].filter(Boolean).join(" · ")),
    }));
  const options = { placeHolder: "Go to a step, by its id, kind or title", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.id;
}
