import * as vscode from "vscode";
import type { LanguageService } from "../language-service.ts";

/** A `Tests` document. */
export interface SuiteRef {
  uri: string;
  name: string;
}

/** The one that is named, the only one in the active file, or one that the user picks. */
export async function chooseSuite(
  language: LanguageService,
  ref: SuiteRef | undefined,
): Promise<(SuiteRef & { root: string }) | undefined> {
  const all = (await language.testOutlines()).flatMap(({ uri, root, suites }) =>
    suites.map(({ name }) => ({ uri: vscode.Uri.parse(uri).toString(), root, name })),
  );
  const file = ref?.uri ?? vscode.window.activeTextEditor?.document.uri.toString();
  const near = all.filter(({ uri, name }) => uri === file && name === (ref?.name ?? name));
  if (ref && near.length === 0) throw new Error(`The tests "${ref.name}" are no longer in their file.`);
  const choices = near.length > 0 ? near : all;
  if (choices.length === 0)
    throw new Error(
      'There are no tests here. Write a document with "kind: Tests", or save a run as a test case.',
    );
  if (choices.length === 1) return choices[0];
  const items = choices.map((suite) => ({
    label: suite.name,
    description: vscode.workspace.asRelativePath(vscode.Uri.parse(suite.uri)),
    suite,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Choose the tests" }))?.suite;
}
