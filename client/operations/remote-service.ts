import { basename } from "node:path";
import * as vscode from "vscode";
import type { OperationsChoice, Readings } from "../../protocol/operations-view.ts";
import { withoutLinks } from "../editor/escaping.ts";
import { readService } from "./readings.ts";
import type { Service } from "./service.ts";
import { readAddress, ServiceClient, tokenProblem } from "./service-client.ts";

const NO_TOKEN = "No token is stored for this address.";

export async function askAddress(root: string): Promise<string | undefined> {
  const text = await vscode.window.showInputBox({
    title: "Connect to a Service",
    prompt: withoutLinks(`The address of a service that serves the project ${basename(root)}.`),
    placeHolder: "https://agents.example.com",
    ignoreFocusOut: true,
    validateInput(typed) {
      const read = readAddress(typed);
      return "problem" in read ? read.problem : undefined;
    },
  });
  const read = readAddress(text ?? "");
  return "address" in read ? read.address : undefined;
}

/** A service that something else runs. Its token is in the editor's secret storage, under its address. */
export class RemoteService implements Service {
  readonly id: string;
  readonly label: string;
  readonly address: string;
  readonly root: string;
  private readonly storage: vscode.SecretStorage;
  private readonly key: string;

  constructor({ address, root }: { address: string; root: string }, storage: vscode.SecretStorage) {
    this.id = this.address = address;
    this.label = address.replace(/^https?:\/\//, "");
    this.root = root;
    this.storage = storage;
    // A project's secrets have an "@" in their keys, and this has none.
    this.key = `service-token:${encodeURIComponent(address)}`;
  }

  /** False if the user gave none. */
  async askToken(): Promise<boolean> {
    const bare = (typed: string): string => typed.trim().replace(/^Bearer +/i, "");
    const token = await vscode.window.showInputBox({
      title: `Token for ${this.label}`,
      prompt:
        "A JWT, or the service's AGENTGRAPH_TOKEN. It is kept in secret storage, and sent only to this address.",
      password: true,
      ignoreFocusOut: true,
      validateInput: (typed) => tokenProblem(bare(typed)),
    });
    if (token !== undefined) await this.storage.store(this.key, bare(token));
    return token !== undefined;
  }

  async forgetToken(): Promise<void> {
    await this.storage.delete(this.key);
  }

  async client(): Promise<ServiceClient> {
    const token = await this.storage.get(this.key);
    if (token === undefined) throw new Error(NO_TOKEN);
    return new ServiceClient(this.address, token);
  }

  read(choice: OperationsChoice): Promise<Readings> {
    return this.client().then(
      (client) => readService(client, choice),
      (error: Error) => ({ status: "refused", problem: error.message }),
    );
  }
}
