import * as vscode from "vscode";
import { formatRef } from "../../language/versions/reference.ts";
import * as protocol from "../../protocol/version-requests.ts";
import { type Publication, rolloutText } from "../../protocol/versions.ts";
import type { WorkflowRef } from "../../protocol/webview.ts";
import { withoutLinks } from "../editor/escaping.ts";
import { showFailure } from "../editor/messages.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { sourceOf } from "../runs/source.ts";

async function offerDeploy(runner: RunnerProcess, published: Publication & { root: string }): Promise<void> {
  const { root, name, version, created, evaluated } = published;
  const news = created
    ? `Published ${formatRef(published)}.`
    : `${formatRef(published)} has this behaviour already.`;
  const message = `${news} It cites ${evaluated ? "a" : "no"} passing evaluation.`;
  const choice = await vscode.window.showInformationMessage(
    withoutLinks(message),
    "Deploy",
    "Canary...",
    "Open Version",
  );
  if (choice === "Canary...") await vscode.commands.executeCommand("agentGraph.showOperations");
  if (choice === "Open Version") await vscode.window.showTextDocument(vscode.Uri.file(published.file));
  if (choice !== "Deploy") return;
  const rollout = await runner.request(protocol.deployVersion, { root, name, version });
  await vscode.window.showTextDocument(vscode.Uri.file(rollout.file));
  await vscode.window.showInformationMessage(withoutLinks(rolloutText(rollout)));
}

/** Publishes the text that the editor shows, saved or not, which is also what Run and Evaluate use. */
export async function publishWorkflow(
  runner: RunnerProcess,
  { uri, name }: WorkflowRef,
): Promise<Publication> {
  const params = { ...sourceOf(vscode.Uri.parse(uri)), workflow: name };
  const published = await runner.request(protocol.publishWorkflow, params);
  offerDeploy(runner, published).catch(showFailure);
  return published;
}
