import * as vscode from "vscode";
import { plain } from "../editor/escaping.ts";

export async function pickTags(cases: vscode.TestItem[]): Promise<string[]> {
  const byTag = Map.groupBy(
    cases.flatMap(({ tags }) => tags),
    ({ id }) => id,
  );
  if (byTag.size === 0) {
    void vscode.window.showInformationMessage('No test case has a tag. Add some, as in "tags: [billing]".');
    return [];
  }
  const choices = Array.from(byTag, ([tag, { length }]) => ({
    tag,
    label: plain(tag),
    description: length === 1 ? "1 case" : `${length} cases`,
  })).sort((one, other) => one.label.localeCompare(other.label));
  const picked = await vscode.window.showQuickPick(choices, { title: "Run Tests by Tag" });
  return picked ? [picked.tag] : [];
}
