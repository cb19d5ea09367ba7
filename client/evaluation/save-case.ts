import * as vscode from "vscode";
import { addCase } from "../../protocol/language-server.ts";
import { toRange } from "../editor/ranges.ts";
import { reveal } from "../editor/reveal.ts";
import type { LanguageService } from "../language-service.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";
import { caseFromRun } from "./case-from-run.ts";

/** Adds the run to its workflow's tests, as an edit that can be undone, and shows it there. */
export async function saveAsTestCase(language: LanguageService, run: TrackedRun | undefined): Promise<void> {
  if (!run?.file || (run.status !== "completed" && run.status !== "failed"))
    throw new Error(
      "Only a run that has completed or failed can be saved as a test case. Run the workflow to its end.",
    );
  const added = await language.request(addCase, {
    uri: run.file.toString(),
    workflow: run.workflow,
    testCase: caseFromRun(run.events),
  });
  if (!added) throw new Error(`"${run.workflow}" is no longer in its file.`);
  const uri = vscode.Uri.parse(added.uri);
  const edit = new vscode.WorkspaceEdit();
  for (const { range, text } of added.edits) edit.replace(uri, toRange(range), text);
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error("The file could not be changed. Try again.");
  await reveal(new vscode.Location(uri, toRange(added.range)), { focus: true });
  if (run.state.started?.attachments)
    void vscode.window.showWarningMessage(
      'The run had attachments. Copy them into the project, and list them in the case under "attachments".',
    );
}
