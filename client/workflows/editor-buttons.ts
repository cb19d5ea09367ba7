import * as vscode from "vscode";
import { isYaml } from "../agent-files.ts";
import { setContext } from "../editor/context-keys.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunList } from "../runs/run-list.ts";

/** By `resourcePath`, since in a remote window the editor knows a file under another URI than we do. */
function publish(key: string, files: vscode.Uri[]): void {
  setContext(
    key,
    files.flatMap(({ path, fsPath }) => [path, fsPath]),
  );
}

/** Lists the files whose editors get the Run and Show Graph buttons, and those that get Stop. */
export function publishWorkflowFiles(language: LanguageService, runs: RunList): vscode.Disposable {
  const files = new Map<string, vscode.Uri>();
  async function check({ uri }: vscode.TextDocument): Promise<void> {
    const holdsWorkflow = Boolean((await language.outline(uri))?.workflows.length);
    if (holdsWorkflow === files.has(uri.path)) return;
    if (holdsWorkflow) files.set(uri.path, uri);
    else files.delete(uri.path);
    publish("workflowFiles", [...files.values()]);
  }
  const checkVisible = (): Promise<unknown> =>
    Promise.allSettled(
      vscode.window.visibleTextEditors
        .map(({ document }) => document)
        .filter(isYaml)
        .map(check),
    );

  void checkVisible();
  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(checkVisible),
    language.onDidChange(checkVisible),
    runs.onDidChangeStatus(() => {
      publish(
        "liveFiles",
        runs.live.flatMap((run) => run.file ?? []),
      );
      setContext("live", runs.live.length > 0);
      setContext(
        "agentLive",
        runs.live.some((run) => run.hasLiveAgent),
      );
      setContext(
        "agentPaused",
        runs.live.some((run) => run.state.isPaused),
      );
    }),
  );
}
