import { messageOf, ScriptError } from "../support/script.ts";
import { type CodeServer, canHaveCodeServer, fetchCodeServer } from "./code-server.ts";
import { type Desktop, downloadDesktop, findOwnDesktop, hasDisplay } from "./desktop.ts";

export type Editor = Desktop | CodeServer;

function requestedKind(): Editor["kind"] | undefined {
  const kind = process.env.AGENTGRAPH_EDITOR || undefined;
  if (kind === undefined || kind === "desktop" || kind === "code-server") return kind;
  throw new ScriptError(`AGENTGRAPH_EDITOR is "${kind}". Set it to desktop or code-server, or unset it.`);
}

/** The developer's own VS Code, else a downloaded one, else code-server. Throws when none can be had. */
export async function chooseEditor(): Promise<Editor> {
  const requested = requestedKind();
  if (requested === "code-server" || (!requested && !hasDisplay())) return fetchCodeServer();
  try {
    return (await findOwnDesktop()) ?? (await downloadDesktop());
  } catch (error) {
    const problem = `VS Code could not be downloaded and started: ${messageOf(error)}`;
    if (requested || !canHaveCodeServer()) {
      throw new ScriptError(`${problem}\nInstall VS Code and put its \`code\` command on PATH.`);
    }
    console.error(`${problem}\nUsing code-server instead.`);
    return fetchCodeServer();
  }
}

/** Tests that click and type prefer code-server: headless, they cannot lose the focus to another window. */
export function chooseEditorToDrive(): Promise<Editor> {
  return !requestedKind() && canHaveCodeServer() ? fetchCodeServer() : chooseEditor();
}
