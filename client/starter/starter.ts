import { basename } from "node:path";
import * as vscode from "vscode";
import { testConnection } from "../../protocol/connections.ts";
import {
  agentOffers,
  type Created,
  newAgent,
  newFromTemplate,
  templateList,
} from "../../protocol/starter.ts";
import { plain, withoutLinks } from "../editor/escaping.ts";
import { messageOf } from "../editor/messages.ts";
import type { GraphView } from "../graph/graph-view.ts";
import type { LanguageService } from "../language-service.ts";
import { findProjects } from "../projects.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { sourceOf } from "../runs/source.ts";
import { agentSteps } from "./agent-steps.ts";
import { Draft, planOf } from "./draft.ts";
import { walk } from "./pages.ts";
import type { Connect } from "./server-pages.ts";

interface Parts {
  context: vscode.ExtensionContext;
  language: LanguageService;
  runner: RunnerProcess;
  graph: GraphView;
}

/** The Explorer's menu passes the folder that was clicked. */
async function chooseFolder(given: unknown): Promise<string | undefined> {
  if (given instanceof vscode.Uri && given.scheme === "file") return given.fsPath;
  const folders = await findProjects();
  if (folders.length > 1) {
    const items = folders.map((path) => ({ label: plain(basename(path)), description: plain(path), path }));
    return (await vscode.window.showQuickPick(items, { placeHolder: "Which project is it for?" }))?.path;
  }
  if (folders.length === 0) {
    void vscode.window
      .showInformationMessage("Agents are files in a folder. Open one first; it may be empty.", "Open Folder")
      .then((chosen) => chosen && vscode.commands.executeCommand("vscode.openFolder"));
  }
  return folders[0];
}

/** The two ways to add an agent, and the walkthrough that leads to them. */
export class Starter {
  private readonly language: LanguageService;
  private readonly runner: RunnerProcess;
  private readonly graph: GraphView;
  private readonly examples: string;
  private readonly walkthrough: string;
  /** By folder. Escape closes the steps at once, and should not cost the answers. */
  private readonly drafts = new Map<string, Draft>();

  constructor({ context, language, runner, graph }: Parts) {
    this.runner = runner;
    this.language = language;
    this.graph = graph;
    this.examples = context.asAbsolutePath("examples");
    this.walkthrough = `${context.extension.id}#start`;
  }

  async newAgent(clicked: unknown): Promise<void> {
    const { language, examples, drafts } = this;
    const folder = await chooseFolder(clicked);
    if (folder === undefined) return;
    const offers = await language.request(agentOffers, { folder });
    const draft = drafts.get(folder) ?? new Draft();
    drafts.set(folder, draft);
    const connect: Connect = ({ name, path }, token) =>
      this.runner
        .request(testConnection, { ...sourceOf(vscode.Uri.file(path)), connection: name }, token)
        .catch((error: unknown) => ({ connected: false, message: messageOf(error), abilities: [] }));
    if (!(await walk("New Agent", agentSteps(draft, offers, connect)))) return;
    const created = await language.request(newAgent, { plan: planOf(draft, offers), folder, examples });
    drafts.delete(folder);
    await this.open(created);
  }

  async newFromTemplate(clicked: unknown): Promise<void> {
    const { language, examples } = this;
    const folder = await chooseFolder(clicked);
    if (folder === undefined) return;
    const items = (await language.request(templateList, { examples })).map(({ name, description }) => ({
      label: name,
      detail: description,
    }));
    const options = { title: "New from Template", placeHolder: "Each comes with its files and its tests" };
    const picked = await vscode.window.showQuickPick(items, {
      ...options,
      matchOnDetail: true,
      ignoreFocusOut: true,
    });
    if (picked)
      await this.open(await language.request(newFromTemplate, { name: picked.label, folder, examples }));
  }

  async showWalkthrough(): Promise<void> {
    // The editor reads extensions' walkthroughs only once its welcome page has opened, and shows its own meanwhile.
    // In that same tab, ours would have the other's title and at times no pages.
    await vscode.commands.executeCommand("workbench.action.openWalkthrough");
    const welcome = vscode.window.tabGroups.activeTabGroup.activeTab;
    if (welcome && welcome.input === undefined) await vscode.window.tabGroups.close(welcome);
    await vscode.commands.executeCommand("workbench.action.openWalkthrough", this.walkthrough);
  }

  private async open({ file, workflow, written, kept }: Created): Promise<void> {
    const uri = vscode.Uri.file(file);
    await vscode.window.showTextDocument(uri, { preview: false, viewColumn: vscode.ViewColumn.One });
    this.graph.show({ uri: uri.toString(), name: workflow, index: 0 });
    const listed = (paths: string[]): string =>
      paths.map((path) => vscode.workspace.asRelativePath(path)).join(", ");
    const notes = [
      ...(written.length > 1 ? [`Also wrote ${listed(written.slice(1))}.`] : []),
      ...(kept.length > 0 ? [`Kept your ${listed(kept)}.`] : []),
    ];
    if (notes.length > 0) void vscode.window.showInformationMessage(withoutLinks(notes.join(" ")));
  }
}
