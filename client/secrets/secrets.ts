import type * as vscode from "vscode";
import type { LanguageService } from "../language-service.ts";

/** A name cannot hold the separator, so the first one ends it. */
const keyOf = (root: string, name: string): string => `${name}@${root}`;
const rootOf = (key: string): string => key.slice(key.indexOf("@") + 1);

/** The editor's secret storage, kept apart by project. Only the runner is ever given a value. */
export class Secrets implements vscode.Disposable {
  private readonly storage: vscode.SecretStorage;
  private readonly language: LanguageService;
  private readonly subscription: vscode.Disposable;
  private readonly announced = new Set<string>();

  constructor(storage: vscode.SecretStorage, language: LanguageService) {
    this.storage = storage;
    this.language = language;
    // Other windows share the storage, and their projects are not this window's business.
    this.subscription = storage.onDidChange(
      ({ key }) => this.announced.has(rootOf(key)) && this.announce(rootOf(key)),
    );
  }

  async names(root: string): Promise<string[]> {
    const keys = await this.storage.keys();
    return keys.filter((key) => rootOf(key) === root).map((key) => key.slice(0, key.indexOf("@")));
  }

  /** Tells the language server which names are set, now and after every change. */
  async announce(root: string): Promise<void> {
    this.announced.add(root);
    await this.language.tellSecretNames(root, await this.names(root));
  }

  async read(root: string, names: string[]): Promise<Record<string, string>> {
    const entries = await Promise.all(
      names.map(async (name) => [name, await this.storage.get(keyOf(root, name))]),
    );
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** An empty value removes the secret. */
  async write(root: string, name: string, value: string): Promise<void> {
    const key = keyOf(root, name);
    await (value === "" ? this.storage.delete(key) : this.storage.store(key, value));
  }

  dispose(): void {
    this.subscription.dispose();
  }
}
