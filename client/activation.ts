/**
 * The extension's entry. The editor can wake an extension for all YAML and JSON, but not for files of certain
 * kinds. So this small bundle only watches, and reads the extension itself once something is ours or is asked for.
 */
import * as vscode from "vscode";
import { findInWorkspace, isAgentDocument, mayBeImportable } from "./agent-files.ts";
import { registerLaunches } from "./debug/launches.ts";

interface Contributions {
  commands: { command: string }[];
  views: Record<string, { id: string; type?: string }[]>;
}

function concernsUs(document: vscode.TextDocument): boolean {
  return isAgentDocument(document) || mayBeImportable(document);
}

/** A view of ours in a tab, such as a graph that was open before a reload, counts too. */
function isAnythingOpen(): boolean {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return (
    vscode.workspace.textDocuments.some(concernsUs) ||
    tabs.some(
      ({ input }) => input instanceof vscode.TabInputWebview && input.viewType.includes("agentGraph."),
    )
  );
}

async function hasAgentFiles(): Promise<boolean> {
  return (await findInWorkspace("**/{*.agent.yaml,*.agent.yml,agentgraph.yaml}", 1)).length > 0;
}

/** Each holds the place of a command or a list of the extension's, or waits for a file. */
function standIns({ commands, views }: Contributions, wake: () => Promise<void>): vscode.Disposable[] {
  const lists = Object.values(views)
    .flat()
    .filter(({ type }) => type !== "webview");
  const wakeFor = (document: vscode.TextDocument): void => {
    if (concernsUs(document)) void wake();
  };
  return [
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, async (...given: unknown[]) => {
        await wake();
        return vscode.commands.executeCommand(command, ...given);
      }),
    ),
    ...lists.map(({ id }) =>
      vscode.window.registerTreeDataProvider<vscode.TreeItem>(id, {
        getChildren: () => void wake(),
        getTreeItem: (item) => item,
      }),
    ),
    vscode.workspace.onDidOpenTextDocument(wakeFor),
    vscode.workspace.onDidChangeTextDocument(({ document }) => wakeFor(document)),
  ];
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const waiting: vscode.Disposable[] = [];
  const load = async (): Promise<void> => {
    const { start } = await import("./extension.ts");
    // A list gives up its id only once its disposal has settled.
    await Promise.all(waiting.splice(0).map((standIn) => standIn.dispose() as Promise<void>));
    start(context);
  };
  let loading: Promise<void> | undefined;
  const wake = (): Promise<void> => (loading ??= load());

  context.subscriptions.push(registerLaunches());
  // A file may open during the search.
  if (isAnythingOpen() || (await hasAgentFiles()) || isAnythingOpen()) return wake();
  const { contributes } = context.extension.packageJSON as { contributes: Contributions };
  waiting.push(...standIns(contributes, wake));
}
