import { basename } from "node:path";
import * as vscode from "vscode";
import { variablesIn } from "../../language/variables.ts";
import { isYaml } from "../agent-files.ts";
import { showBriefly } from "../editor/messages.ts";
import type { LanguageService } from "../language-service.ts";
import { findProjects } from "../projects.ts";
import type { Secrets } from "./secrets.ts";

async function chooseProject(language: LanguageService): Promise<string | undefined> {
  const document = vscode.window.activeTextEditor?.document;
  const outline = document && isYaml(document) ? await language.outline(document.uri) : undefined;
  if (outline) return outline.root;
  const roots = await findProjects();
  if (roots.length === 0)
    throw new Error("A secret belongs to a project. Open a folder or an agent file first.");
  return roots.length === 1 ? roots[0] : vscode.window.showQuickPick(roots, { title: "Set Secret: Project" });
}

/** The `${NAME}` on the cursor's line, else the file's first. */
function suggestedName(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  return variablesIn(document.lineAt(selection.active).text + document.getText())[0]?.name;
}

export async function setSecret(language: LanguageService, secrets: Secrets): Promise<void> {
  const root = await chooseProject(language);
  if (root === undefined) return;
  const stored = await secrets.names(root);
  const name = await vscode.window.showInputBox({
    title: `Set Secret for ${basename(root)}`,
    prompt: `The NAME that files write as \${NAME}.${stored.length > 0 ? ` Stored: ${stored.join(", ")}.` : ""}`,
    placeHolder: "OPENAI_API_KEY",
    value: suggestedName(),
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[A-Za-z_]\w*$/.test(text) ? undefined : "Use letters, digits and _, and do not begin with a digit.",
  });
  if (name === undefined) return;
  const value = await vscode.window.showInputBox({
    title: `Value of ${name}`,
    prompt: "It is kept in the editor's secret storage, for this project only. Leave it empty to remove it.",
    password: true,
    ignoreFocusOut: true,
  });
  if (value === undefined) return;
  await secrets.write(root, name, value.trim());
  showBriefly("key", `${name} ${value.trim() === "" ? "removed" : "stored"}`);
}
