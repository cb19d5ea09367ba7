import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import * as vscode from "vscode";
import type { LanguageService } from "../language-service.ts";
import { findProjects } from "../projects.ts";
import { RunnerProcess } from "../runs/runner-process.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { LocalService } from "./local-service.ts";
import { askAddress, RemoteService } from "./remote-service.ts";
import type { Service } from "./service.ts";

/** Not a setting, since a repository could then name an address for itself. */
const REMOTES_KEY = "operations.remotes";

export function isWithin(path: string, folder: string): boolean {
  return path.startsWith(folder + sep);
}

/** A local service for each project of the workspace, and those that the user has connected to. */
export class Services implements vscode.Disposable {
  private readonly context: vscode.ExtensionContext;
  private readonly secrets: Secrets;
  private readonly locals = new Map<string, LocalService>();
  private remotes: RemoteService[];
  private readonly subscription: vscode.Disposable;

  constructor(context: vscode.ExtensionContext, secrets: Secrets, language: LanguageService) {
    this.context = context;
    this.secrets = secrets;
    this.remotes = context.workspaceState
      .get<{ address: string; root: string }[]>(REMOTES_KEY, [])
      .map((saved) => new RemoteService(saved, context.secrets));
    this.subscription = language.onDidSeeProject((root) => this.addProject(root));
  }

  get all(): Service[] {
    const locals = [...this.locals.values()].sort((one, other) => one.root.localeCompare(other.root));
    // A workspace folder that lies within a project is no project itself.
    const isProject = ({ root }: Service): boolean =>
      existsSync(join(root, "agentgraph.yaml")) ||
      !locals.some((other) => isWithin(root, other.root) && existsSync(join(other.root, "agentgraph.yaml")));
    return [...locals.filter(isProject), ...this.remotes];
  }

  async findProjects(): Promise<void> {
    for (const root of await findProjects()) this.addProject(root);
  }

  async connect(root: string): Promise<Service | undefined> {
    const address = await askAddress(root);
    const service = address && new RemoteService({ address, root }, this.context.secrets);
    if (!service || !(await service.askToken())) return undefined;
    await this.keep([...this.remotes.filter(({ id }) => id !== service.id), service]);
    return service;
  }

  async forget(service: RemoteService): Promise<void> {
    await service.forgetToken();
    await this.keep(this.remotes.filter((one) => one !== service));
  }

  private async keep(remotes: RemoteService[]): Promise<void> {
    this.remotes = remotes;
    await this.context.workspaceState.update(
      REMOTES_KEY,
      remotes.map(({ address, root }) => ({ address, root })),
    );
  }

  private addProject(root: string): void {
    const newProcess = (): RunnerProcess => new RunnerProcess(this.context, this.secrets, "dist/service.js");
    if (!this.locals.has(root)) this.locals.set(root, new LocalService(root, newProcess));
  }

  dispose(): void {
    vscode.Disposable.from(this.subscription, ...this.locals.values()).dispose();
  }
}
