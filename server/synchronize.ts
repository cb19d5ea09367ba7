import {
  type Connection,
  DidChangeWatchedFilesNotification,
  type InitializeParams,
  TextDocuments,
  WatchKind,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { UserError } from "../language/problems.ts";
import { caseFileOf } from "../language/project/check-case-files.ts";
import * as protocol from "../protocol/language-server.ts";
import { Diagnostics } from "./diagnostics.ts";
import { foreignDiagnostics } from "./import/hints.ts";
import { isFileUri, pathOf, uriOf } from "./places.ts";
import { Workspace } from "./workspace.ts";

const WATCHERS = [
  {
    globPattern: "**/{*.yaml,*.yml,*.csv,*.tsv,*.txt,*.jsonl,*.ndjson,*@*.json,.env,.gitignore}",
    kind: WatchKind.Change,
  },
  // Folders too: one that is moved is reported without the files in it.
  { globPattern: "**/*", kind: WatchKind.Create | WatchKind.Delete },
];
const CHANGES = { 1: "created", 2: "changed", 3: "deleted" } as const;

function foldersOf({ workspaceFolders, rootUri }: InitializeParams): string[] {
  return (workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []))
    .filter(isFileUri)
    .map(pathOf);
}

/** Keeps the workspace in step with the editor, and the editor's problems in step with the workspace. */
export function synchronize(connection: Connection, client: () => InitializeParams): Workspace {
  const documents = new TextDocuments(TextDocument);
  const openByPath = new Map<string, TextDocument>();
  /** The open files of other systems that are no project's. */
  const hinted = new Set<string>();
  const failed = (error: Error): void =>
    error instanceof UserError
      ? connection.window.showWarningMessage(error.message)
      : connection.console.error(String(error.stack));
  const workspace = new Workspace(process.env, {
    fileChanged: (opened, before) => diagnostics.fileChanged(opened, before),
    rescanned: () => diagnostics.rescanned(),
    failed,
  });
  const diagnostics = new Diagnostics(workspace, {
    publish(path, found) {
      const open = openByPath.get(path);
      const uri = open?.uri ?? uriOf(path);
      void connection.sendDiagnostics({ uri, version: open?.version, diagnostics: found });
      void connection.sendNotification(protocol.filesChanged, { uris: [uri] });
    },
    failed,
  });

  documents.onDidChangeContent(({ document }) => {
    if (!isFileUri(document.uri)) return;
    openByPath.set(pathOf(document.uri), document);
    const { uri, version } = document;
    const hints = foreignDiagnostics(pathOf(uri), document.getText());
    const wasHinted = hinted.delete(uri);
    if (hints?.length) hinted.add(uri);
    if (wasHinted || hints?.length)
      void connection.sendDiagnostics({ uri, version, diagnostics: hints ?? [] });
    if (hints) workspace.release(pathOf(uri));
    else workspace.hold(pathOf(uri), document.getText());
  });
  documents.onDidClose(({ document }) => {
    if (!isFileUri(document.uri)) return;
    if (hinted.delete(document.uri)) void connection.sendDiagnostics({ uri: document.uri, diagnostics: [] });
    openByPath.delete(pathOf(document.uri));
    workspace.release(pathOf(document.uri));
  });
  const canWatch = (): boolean =>
    client().capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration === true;
  documents.onDidSave(() => canWatch() || workspace.rescan());
  documents.listen(connection);

  connection.onInitialized(() => {
    workspace.setFolders(() => foldersOf(client()));
    if (canWatch())
      void connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS });
    if (!client().capabilities.workspace?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) =>
      workspace.setFolders((folders) => [
        ...folders.filter((folder) => !removed.some(({ uri }) => pathOf(uri) === folder)),
        ...added
          .map(({ uri }) => uri)
          .filter(isFileUri)
          .map(pathOf),
      ]),
    );
  });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const { uri, type } of changes) workspace.changedOnDisk(pathOf(uri), CHANGES[type]);
    // Tests change with the file that they take their cases from.
    const paths = new Set(changes.map(({ uri }) => pathOf(uri)));
    const affected = [...workspace.files()]
      .filter(({ file }) => file.text.includes("cases_from"))
      .filter(({ file, project }) =>
        file.documents.some((tests) => paths.has(caseFileOf(tests, project) ?? "")),
      );
    for (const opened of affected) diagnostics.fileChanged(opened, opened.file);
    const uris = affected.map(({ file }) => uriOf(file.path));
    if (uris.length > 0) void connection.sendNotification(protocol.filesChanged, { uris });
  });
  connection.onNotification(protocol.secretNames, ({ root, names }) => workspace.setSecretNames(root, names));
  return workspace;
}
