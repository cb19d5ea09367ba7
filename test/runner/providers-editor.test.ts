import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { askEditorModel, editorModelText } from "../../protocol/editor-models.ts";
import { editorModelsOver } from "../../runner/models/editor/bridge.ts";
import { answered, chatWith, failureOf, user, WEATHER } from "../support/chat.ts";
import { document, kept, project, workflow } from "../support/project.ts";

/** `answer(request, write, token)` stands for the extension host, at the other end of a real connection. */
async function editorThat(answer) {
  const [up, down] = [new PassThrough(), new PassThrough()];
  const ends = [createMessageConnection(up, down), createMessageConnection(down, up)];
  const [host, runner] = ends;
  host.onRequest(askEditorModel, (request, token) =>
    answer(request, (piece) => host.sendProgress(editorModelText, request.streamId, piece), token),
  );
  for (const end of ends) end.listen();
  await kept({ close: () => ends.forEach((end) => end.dispose()) });
  return (request) => chatWith({ provider: "vscode" }, request, { askEditor: editorModelsOver(runner) });
}

describe("the editor's models, from the runner's side", () => {
  it("stream each reply to its own step", async () => {
    const ask = await editorThat(async ({ messages }, write) => {
      for (const letter of messages[0].content) await write(letter);
      return { calls: [] };
    });
    const replies = await Promise.all(["abc", "xyz"].map((text) => ask({ messages: [user(text)] })));
    assert.deepEqual(
      replies.map(({ pieces }) => pieces.join()),
      ["a,b,c", "x,y,z"],
    );
  });

  it("call tools, and note that they have no level of reasoning", async () => {
    let asked;
    const ask = await editorThat((request) => {
      asked = request;
      return {
        calls: [{ id: "a", name: "weather", arguments: '{"city":"Oslo"}' }],
        tokens: { input: 1, output: 2 },
      };
    });
    const reply = await ask({ tools: [WEATHER], sampling: { reasoning: "low" } });
    assert.deepEqual([asked.tools, asked.options], [[WEATHER], {}]);
    assert.match(reply.notes[0], /no setting for "reasoning"/);
    await ask({ messages: [user("hi"), ...answered(reply)] });
    assert.deepEqual(asked.messages[1].calls, [
      { id: "a", name: "weather", input: { city: "Oslo" }, result: "sunny" },
    ]);
  });

  it("are not waited for once cancelled", async () => {
    const told = Promise.withResolvers();
    const ask = await editorThat((_request, write, token) => {
      token.onCancellationRequested(told.resolve);
      return write("Once").then(() => new Promise(() => undefined));
    });
    const cancellation = new AbortController();
    await assert.rejects(ask({ signal: cancellation.signal, onText: () => cancellation.abort() }), {
      name: "AbortError",
    });
    await told.promise;
  });

  it("say how to get a model when there is none", async () => {
    const ask = await editorThat(() => ({ reason: "no-model", offered: [] }));
    assert.match((await failureOf(ask())).message, /Sign in to GitHub Copilot/);
  });

  it("are a clear error on the command line", async () => {
    const folder = project(workflow("- { id: a, agent: { model: vscode/any } }"));
    const { code, stderr } = await folder.cli("run", "main.agent.yaml");
    assert.equal(code, 1);
    assert.match(stderr, /only in a run that VS Code started/);
  });

  it("take no address or key", async () => {
    const model = document("AgentModel", "default", "provider: vscode\nmodel: m\napi_key: ${KEY:-k}");
    await assert.rejects(
      project(workflow("- { id: a, agent: {} }") + model).snapshot(),
      /takes no "api_key"/,
    );
  });
});
