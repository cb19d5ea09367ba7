/** Each thing that an editor or a shell asks for, with a check of the answer. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { execa } from "execa";
import type * as lsp from "vscode-languageserver";
import { Lines } from "../../language/yaml/lines.ts";
import * as canvas from "../../protocol/canvas.ts";
import * as requests from "../../protocol/language-server.ts";
import { repository } from "../../scripts/support/folders.ts";
import { type LanguageClient, uriOf } from "../../scripts/support/language-client.ts";
import { MAIN_FILE } from "./shapes.ts";

const CLI = join(repository, "dist/cli.js");

/** A project whose main file is open in a server. */
export class Session {
  readonly client: LanguageClient;
  readonly folder: string;
  readonly path: string;
  readonly workflow: { uri: string; name: string; index: number };
  readonly problems: number;
  text: string;

  constructor(client: LanguageClient, folder: string, text: string, problems: number) {
    this.client = client;
    this.folder = folder;
    this.path = join(folder, MAIN_FILE);
    this.workflow = { uri: uriOf(this.path), name: "flow", index: 0 };
    this.problems = problems;
    this.text = text;
  }

  /** Where the text's last `words` end. */
  after(words: string): lsp.Position {
    return new Lines(this.text).positionAt(this.text.lastIndexOf(words) + words.length);
  }

  /** Asks at the last step's read of the first. */
  atRead<Result>(method: string, params: object = {}): Promise<Result> {
    return this.client.ask<Result>(method, this.path, {
      position: this.after("Done: {{ steps.f"),
      ...params,
    });
  }

  async edit(change: canvas.CanvasChange): Promise<string> {
    const request = { ...this.workflow, text: this.text, change };
    return JSON.stringify(await this.client.connection.sendRequest(canvas.canvasEdit, request));
  }

  count(pattern: RegExp): number {
    return this.text.match(pattern)?.length ?? 0;
  }
}

async function command({ folder }: Session, ...args: string[]): Promise<string> {
  const { stdout, exitCode } = await execa(process.execPath, [CLI, ...args], { cwd: folder, reject: false });
  assert.equal(exitCode, 1);
  return stdout;
}

const USES_OF_FIRST = /(?<=id: |steps\.|mocks: \{ )first\b/g;

export const FEATURES: Record<string, (session: Session) => Promise<void>> = {
  async "Edit to diagnostics"(session) {
    const at = session.after("prompt: Begin");
    session.text = session.text.replace("prompt: Begin", "$&s");
    const { diagnostics } = await session.client.change(session.path, {
      range: { start: at, end: at },
      text: "s",
    });
    assert.equal(diagnostics.length, session.problems, JSON.stringify(diagnostics.slice(0, 3)));
  },
  async "Completion of a name"(session) {
    const position = session.after("Done: {{ steps.fir");
    const { items } = await session.atRead<lsp.CompletionList>("completion", { position });
    assert.ok(items.length > 0);
  },
  async "Completion of a key"(session) {
    const position = session.after("id: last\n    kin");
    const { items } = await session.atRead<lsp.CompletionList>("completion", { position });
    assert.ok(items.some(({ label }) => label === "routes"));
  },
  async Hover(session) {
    assert.match(JSON.stringify(await session.atRead("hover")), /first.*Agent/);
  },
  async Definition(session) {
    const [found] = await session.atRead<lsp.Location[]>("definition");
    assert.deepEqual(found?.range.end, session.after("id: first"));
  },
  async References(session) {
    const found = await session.atRead<lsp.Location[]>("references", {
      context: { includeDeclaration: true },
    });
    assert.equal(found.length, session.count(USES_OF_FIRST));
  },
  async Rename(session) {
    const { changes } = await session.atRead<lsp.WorkspaceEdit>("rename", { newName: "opening" });
    assert.equal(changes?.[session.workflow.uri]?.length, session.count(USES_OF_FIRST));
  },
  async "Quick fixes"(session) {
    const at = session.after("steps.fri");
    const params = { range: { start: at, end: at }, context: { diagnostics: [] } };
    const [fix] = await session.atRead<lsp.CodeAction[]>("codeAction", params);
    assert.equal(fix?.title, 'Change to "first"');
  },
  async "Document symbols"(session) {
    const [flow] = await session.atRead<lsp.DocumentSymbol[]>("documentSymbol");
    assert.equal(flow?.children?.at(-1)?.name, "last");
  },
  async "Workspace symbols"({ client }) {
    const found = await client.connection.sendRequest<lsp.SymbolInformation[]>("workspace/symbol", {
      query: "last",
    });
    assert.ok(found.some(({ name }) => name === "last"));
  },
  async Links(session) {
    const [link] = await session.atRead<lsp.DocumentLink[]>("documentLink");
    assert.match(link?.target ?? "", /skill\.md$/);
  },
  async "Semantic tokens"(session) {
    const { data } = await session.atRead<lsp.SemanticTokens>("semanticTokens/full");
    assert.ok(data.length / 5 >= session.count(/steps\./g) * 2);
  },
  async "Outline for the lenses"({ client, workflow }) {
    const outline = await client.connection.sendRequest(requests.fileOutline, workflow);
    assert.equal(outline?.workflows[0]?.name, "flow");
  },
  async "Test Explorer's list"(session) {
    const [outline] = await session.client.connection.sendRequest(requests.testOutlines, {});
    assert.equal(outline?.suites[0]?.cases.length ?? 0, session.count(/expected:/g));
  },
  async "Picture for the canvas"(session) {
    const { picture, problems } = await session.client.connection.sendRequest(
      requests.workflowGraph,
      session.workflow,
    );
    assert.ok(picture?.nodes.some(({ id }) => id === "last"));
    assert.equal(problems.length, session.problems);
  },
  async Inspector({ client, workflow }) {
    const inspection = await client.connection.sendRequest(canvas.canvasInspect, {
      ...workflow,
      subject: "last",
    });
    assert.ok(inspection?.names.includes("steps.first"));
  },
  async "Canvas: set a field"(session) {
    assert.match(
      await session.edit({ edits: [{ type: "set", step: "last", path: ["title"], value: "End" }] }),
      /title: End/,
    );
  },
  async "Canvas: add a step"(session) {
    const from = { step: "last", signal: "default" };
    assert.match(await session.edit({ edits: [{ type: "add", kind: "Join", from }] }), /kind: Join/);
  },
  async "Canvas: delete a step"(session) {
    assert.match(await session.edit({ edits: [{ type: "delete", steps: ["last"] }] }), /"newText":""/);
  },
  async "`agentgraph check`"(session) {
    assert.equal(
      (JSON.parse(await command(session, "check", "--json")) as unknown[]).length,
      session.problems,
    );
  },
  async "`agentgraph graph`"(session) {
    assert.match(await command(session, "graph", MAIN_FILE), /last/);
  },
};
