import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { FromView, ToView, ViewName } from "../../protocol/webview.ts";
import { showFailure } from "./messages.ts";

function html(webview: vscode.Webview, assets: vscode.Uri, view: ViewName): string {
  const nonce = randomUUID();
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    // The toolkit probes the browser with a style element, and gives it the nonce from the meta tag.
    `style-src ${webview.cspSource} 'nonce-${nonce}'`,
    `font-src ${webview.cspSource}`,
    "worker-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta property="csp-nonce" content="${nonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Agent Graph</title>
    <link rel="stylesheet" href="${asset("styles.css")}">
  </head>
  <body data-view="${view}"><script nonce="${nonce}" src="${asset(`${view}.js`)}"></script></body>
</html>`;
}

export function tabIcon(extensionUri: vscode.Uri): vscode.WebviewPanel["iconPath"] {
  const icon = (theme: string): vscode.Uri => vscode.Uri.joinPath(extensionUri, "media", `file-${theme}.svg`);
  return { light: icon("light"), dark: icon("dark") };
}

/** One of our pages in a webview. */
export class WebviewPage {
  private readonly webview: vscode.Webview;

  private ready = false;

  constructor(
    webview: vscode.Webview,
    extensionUri: vscode.Uri,
    view: ViewName,
    hear: (message: FromView) => Promise<unknown>,
  ) {
    this.webview = webview;

    const assets = vscode.Uri.joinPath(extensionUri, "dist", "webview");
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    webview.onDidReceiveMessage((message: FromView) => {
      if (message.type === "ready") this.ready = true;
      hear(message).catch(showFailure);
    });
    webview.html = html(webview, assets, view);
  }

  send(message: ToView): void {
    if (this.ready) void this.webview.postMessage(message);
  }

  /** A disposed webview throws when it is sent anything. */
  close(): void {
    this.ready = false;
  }
}
