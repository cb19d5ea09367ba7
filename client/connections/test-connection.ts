import * as vscode from "vscode";
import { quoteAll } from "../../language/suggest.ts";
import { type ConnectionReport, testConnection as testRequest } from "../../protocol/connections.ts";
import { plain, withoutLinks } from "../editor/escaping.ts";
import { requireTrust } from "../editor/trust.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { sourceOf } from "../runs/source.ts";

const NAMED_IN_MESSAGE = 5;

export interface ConnectionRef {
  uri: string;
  name: string;
}

async function show({ connected, message, abilities }: ConnectionReport): Promise<void> {
  if (!connected) return void vscode.window.showErrorMessage(withoutLinks(message));
  const names = quoteAll(
    abilities.map(({ name }) => name),
    NAMED_IN_MESSAGE,
  );
  const buttons = abilities.length > 0 ? ["Show All"] : [];
  if (!(await vscode.window.showInformationMessage(withoutLinks(`${message} ${names}`), ...buttons))) return;
  const chosen = await vscode.window.showQuickPick(
    abilities.map(({ name, description }) => ({ name, label: plain(name), detail: plain(description) })),
    { placeHolder: "Choose one to copy its name", matchOnDetail: true },
  );
  if (chosen) await vscode.env.clipboard.writeText(chosen.name);
}

export async function testConnection(
  runner: RunnerProcess,
  { uri, name }: ConnectionRef,
): Promise<ConnectionReport | undefined> {
  if (!requireTrust()) return undefined;
  const title = withoutLinks(`Connecting to "${name}"`);
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    async (_progress, token) => {
      const params = { ...sourceOf(vscode.Uri.parse(uri)), connection: name };
      const report = await runner.request(testRequest, params, token);
      if (!token.isCancellationRequested) void show(report);
      return report;
    },
  );
}
