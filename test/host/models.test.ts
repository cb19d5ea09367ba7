import assert from "node:assert/strict";
import * as vscode from "vscode";
import { askModel } from "../../client/models/ask-model.ts";
import { eventually } from "../support/eventually.ts";
import { execute, openNewFile } from "./helpers.ts";

/** Declared in model-vendor/package.json: the editor takes models only from a vendor that it knows. */
const VENDOR = "agent-graph-tests";
const MODEL = {
  id: "fake-1",
  name: "Fake",
  family: "fake",
  version: "1",
  maxInputTokens: 1000,
  maxOutputTokens: 100,
  capabilities: { toolCalling: true },
};

const text = (value) => new vscode.LanguageModelTextPart(value);

describe("a model of the editor", () => {
  let respond;
  let registration;
  let files = 0;
  before(() => {
    registration = vscode.lm.registerLanguageModelChatProvider(VENDOR, {
      provideLanguageModelChatInformation: () => [MODEL],
      provideLanguageModelChatResponse: async (_model, messages, options, progress, token) =>
        respond({ messages, options, report: (part) => progress.report(part), token }),
      provideTokenCount: async (_model, counted) => counted.length,
    });
  });
  after(() => registration.dispose());
  afterEach(() => execute("workbench.action.closeAllEditors"));

  async function open(...steps) {
    const name = `editor-model-${++files}`;
    const yaml = `kind: Workflow\nmetadata: { name: ${name} }\nspec:\n  steps: [${steps.join(", ")}]\n`;
    return (await openNewFile(`${name}.agent.yaml`, yaml)).uri;
  }
  const start = (uri) => execute("agentGraph.run", { uri: uri.toString(), input: "Ada" });
  const step = (model = "fake") =>
    `{ id: ask, agent: { model: vscode/${model}, system: Greet., prompt: "{{ input }}", temperature: 0 } }`;
  const run = async (...steps) => start(await open(...steps));

  it("answers a step, found by its family or by vendor and id", async () => {
    const asked = [];
    respond = ({ messages, options, report }) => {
      asked.push([...messages.map(({ content }) => content[0].value), options.modelOptions.temperature]);
      for (const piece of ["Hel", "lo!"]) report(text(piece));
    };
    for (const model of ["fake", `${VENDOR}/fake-1`]) {
      const { error, output, usage } = await run(step(model));
      assert.deepEqual([error, output, usage.output_tokens], [null, "Hello!", 6]);
      assert.deepEqual(asked.pop(), ["Greet.", "Ada", 0]);
    }
  });

  it("lists the models there are when the name is unknown", async () => {
    assert.match((await run(step("other"))).error.message, /no model "other".*agent-graph-tests\/fake-1/);
  });

  for (const [kind, words] of [
    ["NoPermissions", /needs your consent/],
    ["Blocked", /quota is used up: No more\./],
  ]) {
    it(`explains ${kind}`, async () => {
      respond = () => Promise.reject(vscode.LanguageModelError[kind]("No more"));
      assert.match((await run(step())).error.message, words);
    });
  }

  // The editor does not pass a cancellation on to the provider once its reply has begun.
  it("does not hold up a run that is stopped", async () => {
    let finish;
    respond = ({ report }) => {
      report(text("Once"));
      return new Promise((resolve) => (finish = resolve));
    };
    const uri = await open(step());
    const running = start(uri);
    await eventually(() => assert.ok(finish));
    await execute("agentGraph.stop", uri);
    assert.equal((await running).status, "cancelled");
    finish();
  });

  it("calls a tool and is given its result", async () => {
    const request = {
      model: "fake",
      messages: [{ role: "user", content: "Weather?" }],
      tools: [{ name: "weather", description: "The weather.", parameters: { type: "object" } }],
      options: {},
    };
    const ask = () => askModel(request, async () => undefined, new vscode.CancellationTokenSource().token);
    let seen;
    respond = ({ messages, options, report }) => {
      seen = messages;
      report(new vscode.LanguageModelToolCallPart("a", options.tools[0].name, { city: "Oslo" }));
    };
    assert.deepEqual((await ask()).calls, [{ id: "a", name: "weather", arguments: '{"city":"Oslo"}' }]);
    const calls = [{ id: "a", name: "weather", input: { city: "Oslo" }, result: "sunny" }];
    request.messages.push({ role: "assistant", content: "", calls });
    await ask();
    const [, [call], [result]] = seen.map(({ content }) => content);
    assert.deepEqual([call.input, result.callId, result.content[0].value], [{ city: "Oslo" }, "a", "sunny"]);
  });
});
