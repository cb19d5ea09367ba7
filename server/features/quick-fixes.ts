import type { CodeAction, Range } from "vscode-languageserver";
import { checkOrHint } from "../../language/import/hint.ts";
import { diagnosticOf } from "../diagnostics.ts";
import { rangeOf } from "../places.ts";
import type { Opened } from "../workspace.ts";

export function quickFixes({ file, project }: Opened, uri: string, range: Range): CodeAction[] {
  const [start, end] = [file.lines.offsetAt(range.start), file.lines.offsetAt(range.end)];
  return checkOrHint(file, project).flatMap((problem): CodeAction | [] => {
    const { fix } = problem;
    if (!fix || problem.end < start || problem.start > end) return [];
    const edits = fix.edits.map((edit) => ({ range: rangeOf(file, edit), newText: edit.text }));
    return {
      title: fix.title,
      kind: "quickfix",
      isPreferred: true,
      diagnostics: [diagnosticOf(file, problem)],
      edit: { changes: { [uri]: edits } },
    };
  });
}
