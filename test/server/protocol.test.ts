import assert from "node:assert/strict";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import type { ClientCapabilities, CodeAction, CompletionList, WorkspaceEdit } from "vscode-languageserver";
import { removeFolder, repository, temporaryFolder } from "../../scripts/support/folders.ts";
import { LanguageClient, uriOf } from "../../scripts/support/language-client.ts";
import { eventually } from "../support/eventually.ts";

const CLI = ["--disable-warning=ExperimentalWarning", join(repository, "cli/main.ts")];
const FULL: ClientCapabilities = {
  workspace: { workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
  textDocument: { completion: { completionItem: { snippetSupport: true } } },
};
const CHANGES = { created: 1, changed: 2, deleted: 3 };

const flow = (model: string, name = "flow") =>
  `kind: Workflow\nmetadata: { name: ${name} }\nspec:\n  steps:\n    - id: ask\n      agent: { model: ${model} }\n`;
const model = (name: string) => `kind: AgentModel\nmetadata: { name: ${name} }\nspec: { provider: mock }\n`;

describe("the language server", () => {
  let root: string;
  let client: LanguageClient;
  const at = (path: string) => join(root, path);

  async function write(files: Record<string, string | Buffer>) {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(at(path)), { recursive: true });
      await writeFile(at(path), text);
    }
  }
  async function start(files: Record<string, string | Buffer>, folders = ["."], capabilities = FULL) {
    await write(files);
    await client.initialize(folders.map(at), capabilities);
  }
  const notify = (method: string, params: object) => client.connection.sendNotification(method, params);
  const report = (path: string, change: keyof typeof CHANGES) =>
    notify("workspace/didChangeWatchedFiles", { changes: [{ uri: uriOf(at(path)), type: CHANGES[change] }] });
  const shown = () =>
    [...client.diagnostics].flatMap(([uri, found]) =>
      found.map((one) => ({ file: relative(root, fileURLToPath(uri)).replaceAll("\\", "/"), ...one })),
    );
  const shows = (...expected: string[]) =>
    eventually(() =>
      assert.deepEqual(
        shown()
          .map(({ file, code }) => `${file} ${code}`)
          .sort(),
        expected,
      ),
    );

  beforeEach(async () => {
    root = await temporaryFolder();
    client = new LanguageClient([...CLI, "lsp", "--stdio"]);
  });
  afterEach(async () => {
    await client.stop();
    await removeFolder(root);
  });

  it("shows the faults of a file of cases, as the command line does, until the file is mended", async () => {
    const tests =
      "kind: Tests\nmetadata: { name: t }\nspec: { workflow: flow, cases_from: { file: cases.csv } }\n";
    await start({
      "a.agent.yaml": flow("default"),
      "t.agent.yaml": tests,
      "cases.csv": "input,must_call\na,ask\nb,aks\n",
    });
    await shows("t.agent.yaml invalid-case-file");
    const [{ message, range }] = shown();
    assert.match(message, /^cases\.csv:3: .*"aks"/);
    const { stdout, exitCode } = await execa(process.execPath, [...CLI, "check", "--json"], {
      cwd: root,
      reject: false,
    });
    const [printed] = JSON.parse(stdout);
    assert.deepEqual(
      [exitCode, printed.message, printed.line, printed.column],
      [1, message, 3, range.start.character + 1],
    );
    await write({ "cases.csv": "input,must_call\na,ask\n" });
    await report("cases.csv", "changed");
    await shows();
  });

  it("shows what the command line prints, and skips the folders that it skips", async () => {
    await start({
      "agentgraph.yaml": "kind: Project\nspec: { ignore: [drafts/] }\n",
      ".gitignore": "build/\n",
      "crlf.yaml": flow('"🙂", x: 1').replaceAll("\n", "\r\n"),
      "bom.agent.yaml": "\uFEFFkind: Workflo\n",
      "latin.agent.yaml": Buffer.from("kind: Workflow # é", "latin1"),
      "inner/agentgraph.yaml": `kind: Project\n---\n${model("fast")}`,
      "inner/sees.yaml": flow("fast"),
      "outer ü.yaml": flow("fast", "outer"),
      "argo.yaml": "apiVersion: v1\nkind: Workflow\n",
      "drafts/a.yaml": flow("gone"),
      "build/a.yaml": flow("gone"),
      "node_modules/a/a.yaml": flow("gone"),
    });
    await shows(
      "bom.agent.yaml invalid-value",
      "crlf.yaml unknown-key",
      "crlf.yaml unknown-resource",
      "latin.agent.yaml unreadable-file",
      "outer ü.yaml unknown-resource",
    );
    const { stdout } = await execa(process.execPath, [...CLI, "check", "--json"], {
      cwd: root,
      reject: false,
    });
    const reports = shown().map(({ file, range: { start: place }, severity = 1, code, message }) => ({
      file,
      line: place.line + 1,
      column: place.character + 1,
      severity: ["error", "warning", "info"][severity - 1],
      code,
      message,
    }));
    assert.deepEqual(
      reports.sort((one, other) => one.file.localeCompare(other.file)),
      JSON.parse(stdout),
    );
  });

  it("follows files and folders that change outside the editor", async () => {
    await start({ "flow.yaml": flow("fast") });
    await shows("flow.yaml unknown-resource");
    await write({ "models/fast.yaml": model("fast") });
    await report("models", "created");
    await shows();
    await write({ "models/fast.yaml": model("fast").replace("mock", "mock, api_key: '${FROM_FILE}'") });
    await report("models/fast.yaml", "changed");
    await shows("models/fast.yaml unset-variable");
    await rename(at("models"), at("moved"));
    await report("models", "deleted");
    await report("moved", "created");
    await shows("moved/fast.yaml unset-variable");
    await write({ ".env": "# Saved with lone CRs\rOTHER=2\rFROM_FILE=1\r" });
    await report(".env", "created");
    await shows();
    await write({ "moved/agentgraph.yaml": "kind: Project\n" });
    await report("moved/agentgraph.yaml", "created");
    await shows("flow.yaml unknown-resource", "moved/fast.yaml unset-variable");
    await rm(at("moved"), { recursive: true });
    await report("moved", "deleted");
    await shows("flow.yaml unknown-resource");
    await rm(at("flow.yaml"));
    await report("flow.yaml", "deleted");
    await shows();
  });

  it("takes the editor's text over the disk's until the file is closed", async () => {
    await start({ "flow.yaml": flow("fast"), "model.yaml": model("fast") });
    await client.open(at("model.yaml"), model("slow"));
    await shows("flow.yaml unknown-resource");
    await report("model.yaml", "changed");
    assert.deepEqual((await client.change(at("model.yaml"), { text: model("slower") })).diagnostics, []);
    const diffSide = {
      uri: uriOf(at("model.yaml")).replace("file:", "git:"),
      languageId: "yaml",
      version: 1,
    };
    await notify("textDocument/didOpen", { textDocument: { ...diffSide, text: "kind: AgentModel" } });
    await client.open(at("unsaved.yaml"), flow("slower", "unsaved").replace("ask", "END"));
    await shows("flow.yaml unknown-resource", "unsaved.yaml reserved-name");
    for (const path of ["model.yaml", "unsaved.yaml"])
      await notify("textDocument/didClose", { textDocument: { uri: uriOf(at(path)) } });
    await shows();
  });

  it("keeps workspace folders apart, as they come and go", async () => {
    await start({ "a/flow.yaml": flow("fast"), "b/model.yaml": model("fast"), "c/flow.yaml": flow("gone") }, [
      "a",
      "b",
    ]);
    await shows("a/flow.yaml unknown-resource");
    const [added, removed] = ["c", "a"].map((name) => [{ uri: uriOf(at(name)), name }]);
    await notify("workspace/didChangeWorkspaceFolders", { event: { added, removed } });
    await shows("c/flow.yaml unknown-resource");
  });

  it("serves a client without folders, snippets or a watcher", async () => {
    await start({ "flow.yaml": flow("fsat") }, [], {});
    const path = at("flow.yaml");
    await client.open(path, `${flow("fsat")}    - `);
    const { items } = await client.ask<CompletionList>("completion", path, {
      position: { line: 6, character: 6 },
    });
    const router = items.find(({ label }) => label === "Router");
    assert.match(router?.textEdit?.newText ?? "", /^id: router\n {6}kind: Router\n[^$]*$/);

    await write({ "model.yaml": model("fast") });
    await notify("textDocument/didSave", { textDocument: { uri: uriOf(path) } });
    const position = { line: 5, character: 23 };
    const range = { start: position, end: position };
    const fixes = await client.ask<CodeAction[]>("codeAction", path, { range, context: { diagnostics: [] } });
    assert.deepEqual(
      fixes.map(({ title }) => title),
      ['Change to "fast"'],
    );

    await client.change(path, { text: flow("fast") });
    const { changes = {} } = await client.ask<WorkspaceEdit>("rename", path, { position, newName: "quick" });
    assert.deepEqual(Object.keys(changes).sort(), [uriOf(path), uriOf(at("model.yaml"))]);
    await assert.rejects(client.ask("rename", path, { position, newName: "a b" }), /Cannot rename/);
  });

  it("answers about the open file before it has checked a thousand others", async () => {
    const steps = Array.from(
      { length: 10 },
      (_, index) => `    - { id: step_${index}, agent: { prompt: "{{ input }}" } }\n`,
    );
    const files = Array.from({ length: 1000 }, (_, index) => [
      `flows/${index % 20}/${index}.yaml`,
      flow("fast", `flow${index}`) + steps.join(""),
    ]);
    await start({ ...Object.fromEntries(files), "model.yaml": model("fast") });
    const path = at("new.agent.yaml");
    await client.open(path, flow("fast"));
    await eventually(() => assert.ok(client.diagnostics.size > 2));
    assert.ok(await client.ask("hover", path, { position: { line: 5, character: 23 } }));
    assert.ok(client.diagnostics.size < 1000, "The answer waited for the other files.");
    await eventually(() => assert.equal(client.diagnostics.size, 1002));
    await shows();
  });
});
