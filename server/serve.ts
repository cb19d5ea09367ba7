import {
  type Connection,
  type InitializeParams,
  LSPErrorCodes,
  ResponseError,
  type ServerCapabilities,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
} from "vscode-languageserver";
import { UserError } from "../language/problems.ts";
import * as protocol from "../protocol/language-server.ts";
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
import { importActions } from "./import/hints.ts";
import { isFileUri, pathOf } from "./places.ts";
import { serveStarter } from "./starter/serve-starter.ts";
import { synchronize } from "./synchronize.ts";
import type { Opened } from "./workspace.ts";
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
