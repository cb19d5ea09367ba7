import {
  type Connection,
  DidChangeWatchedFilesNotification,
  type InitializeParams,
  LSPErrorCodes,
  ResponseError,
  type ServerCapabilities,
  type TextDocumentPositionParams,
  TextDocuments,
  TextDocumentSyncKind,
  WatchKind,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { UserError } from "../language/problems.ts";
import * as protocol from "../protocol/language-server.ts";
import { Diagnostics } from "./diagnostics.ts";
import { caseFileOf } from "../language/project/check-case-files.ts";
import { caseInsertion } from "./features/add-case.ts";
import { serveCanvas } from "./features/canvas/requests.ts";
import { complete } from "./features/completion/complete.ts";
import { documentSymbols, workspaceSymbols } from "./features/document-symbols.ts";
import { hover } from "./features/hover.ts";
import { allReferences, definitions, symbolRange } from "./features/navigation.ts";
import { outlineWithFiledCases } from "./features/filed-cases.ts";
import { graphOf } from "./features/picture.ts";
import { quickFixes } from "./features/quick-fixes.ts";
import { rename } from "./features/rename.ts";
import { semanticTokens, TOKEN_LEGEND } from "./features/semantic-tokens.ts";
import { foreignDiagnostics, importActions } from "./import/hints.ts";
import { isFileUri, pathOf, uriOf } from "./places.ts";
import { serveStarter } from "./starter/serve-starter.ts";
import { type Opened, Workspace } from "./workspace.ts";
import { fileLinks } from "./features/links.ts";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: [" ", ".", "{", "[", "|", '"'] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  documentLinkProvider: {},
  workspaceSymbolProvider: true,
  codeActionProvider: { codeActionKinds: ["quickfix"] },
  semanticTokensProvider: { legend: TOKEN_LEGEND, full: true },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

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
function synchronize(connection: Connection, client: () => InitializeParams): Workspace {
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

export function serve(connection: Connection): void {
  let client: InitializeParams;
  connection.onInitialize((params) => {
    client = params;
    return { capabilities: CAPABILITIES, serverInfo: { name: "Agent Graph" } };
  });
  const workspace = synchronize(connection, () => client);

  async function inFile<Result>(
    uri: string,
    work: (opened: Opened) => Result | Promise<Result>,
  ): Promise<Result | null> {
    await workspace.settled();
    const opened = isFileUri(uri) ? workspace.find(pathOf(uri)) : undefined;
    try {
      return opened ? await work(opened) : null;
    } catch (error) {
      throw error instanceof UserError
        ? new ResponseError(LSPErrorCodes.RequestFailed, error.message)
        : error;
    }
  }
  function atCursor<Result>(
    { textDocument, position }: TextDocumentPositionParams,
    work: (opened: Opened, offset: number) => Result | Promise<Result>,
  ): Promise<Result | null> {
    return inFile(textDocument.uri, (opened) => work(opened, opened.file.lines.offsetAt(position)));
  }

  connection.onCompletion((params) => {
    const snippets = client.capabilities.textDocument?.completion?.completionItem?.snippetSupport === true;
    const retriggers = /code|cursor/i.test(client.clientInfo?.name ?? "");
    return atCursor(params, (opened, offset) => complete(opened, offset, { snippets, retriggers }));
  });
  connection.onHover((params) => atCursor(params, hover));
  connection.onDefinition((params) => atCursor(params, definitions));
  connection.onReferences((params) =>
    atCursor(params, (opened, offset) => allReferences(opened, offset, params.context.includeDeclaration)),
  );
  connection.onPrepareRename((params) => atCursor(params, symbolRange));
  connection.onRenameRequest((params) =>
    atCursor(params, (opened, offset) => rename(opened, offset, params.newName)),
  );
  connection.onDocumentSymbol(({ textDocument }) => inFile(textDocument.uri, documentSymbols));
  connection.onDocumentLinks(({ textDocument }) => inFile(textDocument.uri, fileLinks));
  connection.onCodeAction(async (params) => {
    const { uri } = params.textDocument;
    const fixes = await inFile(uri, (opened) => quickFixes(opened, uri, params.range));
    return [...importActions(params), ...(fixes ?? [])];
  });
  connection.languages.semanticTokens.on(
    async ({ textDocument }) => (await inFile(textDocument.uri, semanticTokens)) ?? { data: [] },
  );
  connection.onWorkspaceSymbol(async ({ query }) =>
    workspaceSymbols(await workspace.parsedFiles(() => true), query),
  );

  connection.onRequest(protocol.fileOutline, async ({ uri }) => inFile(uri, outlineWithFiledCases));
  connection.onRequest(
    protocol.workflowGraph,
    async ({ uri, name, index }) =>
      (await inFile(uri, (opened) => graphOf(opened, name, index))) ?? { problems: [] },
  );
  connection.onRequest(protocol.addCase, ({ uri, workflow, testCase }) =>
    inFile(uri, (opened) => caseInsertion(opened, workflow, testCase)),
  );
  connection.onRequest(protocol.testOutlines, async () => {
    const files = await workspace.parsedFiles((file) => file.mayHold.has("Tests"));
    const outlines = await Promise.all(files.map(outlineWithFiledCases));
    return outlines.flatMap((outline) => outline ?? []).filter(({ suites }) => suites.length > 0);
  });
  serveStarter(connection, workspace);
  serveCanvas(connection, inFile);
  connection.listen();
}
