import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { parse, parseAllDocuments, stringify } from "yaml";
import { grants } from "../../language/documents/access.ts";
import { importerOf } from "../../language/import/importers.ts";
import { CORPUS, imported } from "../support/imported.ts";
import { startScripted, tool } from "../support/mcp-servers.ts";
import { startModelServer } from "../support/model-server.ts";
import { kept, pathOf, workflow } from "../support/project.ts";

const WRITES = { allowSideEffects: true };

function agent(id, more = {}) {
  return { id, name: id, system_prompt: `I am ${id}.`, model: { id: "fake", provider: "openai" }, ...more };
}

const file = (value) => ({ "caipe.yaml": stringify(value) });
const call = (name, args = {}) => ({ calls: [{ name, args }] });
const offered = ({ json }) => (json.tools ?? []).map((one) => one.function.name);
const specOf = (folder, name) => parse(folder.read(`${name}.agent.yaml`)).spec;

function mcpWith(names) {
  const list = () => ({ tools: names.map((name) => tool(name)) });
  return kept(
    startScripted({ list, call: ({ name }) => ({ content: [{ type: "text", text: `${name} done` }] }) }),
  );
}

/** The model gives the replies in turn, and after them its last message in angle brackets. */
async function running(source, replies = [], environment = {}) {
  const model = await kept(
    startModelServer(({ messages }, _stream, count) => replies[count - 1] ?? `<${messages.at(-1).content}>`),
  );
  const variables = {
    OPENAI_ENDPOINT: model.url,
    OPENAI_API_KEY: "unused-key",
    LITELLM_PROXY_URL: model.url,
  };
  return { ...(await imported(source, { ...variables, ...environment })), model };
}

describe("importing from CAIPE", () => {
  for (const [system_prompt, expected] of [
    ["For {{user.email}}{# note #}.{{ date }}{{ client_context.a['b'] }}", "For tester."],
    ["{{ client_context.source | default('w\"eb') | upper }} {{ user.title or user.name }}", 'W"EB tester'],
    [
      "{% if client_context.x == 'a' %}A{% elif user.email and not (x or '') -%}  B{% else %}C{% endif %}",
      "B",
    ],
    ["{% if 'est' in user.id and user.id is defined and 'z' not in user.id %}in{% endif %}", "in"],
    [
      "{% set who = user.id %}{% for g in user.groups %}{{ g }}{% else %}no {{ who }}{% endfor %}",
      "no tester",
    ],
    ["{% raw %}{{ x }}{% endraw %} { {{ user.id }}}", "{{ x }} { tester}"],
    ["{% if f(1) %}a{% endif %} {{ 1 + 2 }} {{ user.id }}", "{% if f(1) %}a{% endif %} {{ 1 + 2 }} tester"],
  ])
    it(`translates the prompt ${system_prompt}`, async () => {
      const folder = await running(file(agent("a", { system_prompt })));
      assert.equal((await folder.run("a", "Hi")).output, "<Hi>");
      assert.equal(folder.model.requests[0].json.messages[0].content, expected);
      assert.equal(/stays? as text/.test(folder.report), system_prompt.includes("f(1)"));
    });

  it("offers only the allowed tools, and asks before a gated one", async () => {
    const server = await mcpWith(["get", "drop", "secret"]);
    const mcp_servers = ["db", "off", "denied"].map((id) => ({
      id,
      transport: "http",
      endpoint: server.url,
      enabled: id !== "off",
    }));
    const settings = {
      allowed_tools: { db: ["get", "drop"], off: true, denied: false },
      interrupt_on: { db: { get: false, drop: { allowed_decisions: ["approve", "reject"] } } },
      builtin_tools: { agent_info: { enabled: true }, wait: { enabled: false }, user_info: {} },
    };
    const replies = [call("self_identity"), call("get"), call("drop")];
    const folder = await running(file({ mcp_servers, agents: [agent("a", settings)] }), replies);
    const { approvals } = await folder.run("a", "Go", WRITES);
    assert.deepEqual(offered(folder.model.requests[0]).sort(), ["drop", "get", "self_identity"]);
    assert.match(folder.model.requests[1].json.messages.at(-1).content, /"id":"a"/);
    assert.equal(server.sent("tools/call").length, 1);
    const runs = await folder.runs();
    await assert.rejects(runs.decide(approvals[0].id, "approved", "", { all: true }), /takes no values/);
    assert.equal((await runs.decide(approvals[0].id, "approved")).output, "<drop done>");
  });

  it("gives a subagent neither the conversation nor subagents of its own", async () => {
    const agents = [
      agent("a", { subagents: [{ agent_id: "b", name: "helper", description: "Helps." }] }),
      agent("b", { subagents: [{ agent_id: "a", name: "boss" }] }),
    ];
    const folder = await running(file({ agents }), ["Hello", call("helper", { input: "task" })]);
    await folder.run("a", "Hi", { session: "s" });
    assert.equal((await folder.run("a", "Go", { session: "s" })).output, "<<task>>");
    const said = folder.model.requests.map(({ json }) => json.messages.map(({ content }) => content));
    assert.deepEqual(said.slice(1, 3), [
      ["I am a.", "Hi", "Hello", "Go"],
      ["I am b.", "task"],
    ]);
    assert.deepEqual(offered(folder.model.requests[2]), []);
  });

  it("runs a workflow's steps in order, skipping and retrying", async () => {
    const steps = [
      { type: "step", agent_id: "a", prompt: "1 {{ user_context }}{{ previous_output }}", on_error: "retry" },
      { type: "step", agent_id: "absent", prompt: "2", on_error: "skip" },
      { type: "step", agent_id: "a", prompt: "3 [{{ previous_output }}] {{ steps[0].output }}" },
    ];
    const source = file({
      agents: [agent("a", { builtin_tools: { workflows: ["w"] } })],
      workflow_configs: [{ id: "w", steps }],
    });
    const refusal = { status: 400, body: { error: { message: "no" } } };
    const folder = await running(source, [refusal]);
    assert.equal((await folder.run("w", "x")).output, "<3 [] <1 x>>");
    assert.deepEqual(specOf(folder, "a").steps[0].agent.tools, [
      { builtin: "run_workflow", workflows: ["w"] },
    ]);
    const failing = await running(source, [refusal, refusal, refusal]);
    assert.deepEqual([(await failing.run("w", "x")).status, failing.model.requests.length], ["failed", 3]);
  });

  it("lets a list of middleware replace the defaults", async () => {
    const middleware = [
      { type: "model_call_limit", enabled: true, params: { run_limit: 1 } },
      { type: "pii", params: { pii_type: "email" } },
      { type: "pii", params: { pii_type: "url" } },
      { type: "pii", params: { pii_type: "ip", strategy: "block" } },
      { type: "model_retry", enabled: false },
      { type: "tool_call_limit", params: { run_limit: 4 } },
      { type: "model_fallback", params: { model_id: "spare", model_provider: "anthropic-claude" } },
    ];
    const source = file(
      agent("a", { features: { middleware }, builtin_tools: { current_datetime: { enabled: true } } }),
    );
    const folder = await running(source, [call("current_datetime")]);
    const { retry, middleware: made } = specOf(folder, "a").steps[2].agent;
    assert.deepEqual(
      [retry, made],
      [undefined, { mask_pii: ["email", "ip"], max_tool_calls: 4, fallback: ["spare"] }],
    );
    assert.match(
      (await folder.run("a", "I am ann@shop.example of https://her.example/page")).output,
      /limit of 1/,
    );
    assert.doesNotMatch(folder.model.requests[0].body, /ann@|her\.example/);
    assert.equal(pathOf(await folder.run("a", "I am at 192.0.2.7")), "personal_data:fail blocked");
  });

  it("widens no access", async () => {
    const shared_with_teams = ["ops"];
    const narrow = {
      allowed_tools: { git: [] },
      interrupt_on: { git: { push: true } },
      builtin_tools: {
        fetch_url: { enabled: true, allowed_domains: "*.a.example, b.example" },
        curl: { enabled: true, allowed_domains: "" },
      },
    };
    const agents = [
      ...["private", "team", "global"].map((visibility) =>
        agent(visibility, { visibility, shared_with_teams }),
      ),
      agent("unsaid", narrow),
      agent("curl", { builtin_tools: { curl: { enabled: true } } }),
    ];
    const folder = await imported(file({ agents }));
    const usable = (teams, right = "use") =>
      agents
        .map(({ id }) => id)
        .filter((id) => grants(specOf(folder, id).access, right, { user: "u", teams }));
    assert.deepEqual(
      [usable([]), usable(["ops"]), usable(["ops"], "manage")],
      [["global"], ["team", "global"], []],
    );
    assert.deepEqual(specOf(folder, "unsaid").steps[0].agent.tools, [
      { mcp: "git", approval: true },
      { builtin: "fetch_url", allow: ["a.example", "*.a.example", "b.example"], public_only: true },
    ]);
  });

  it("keeps every server of an agent with data sources off, until the report's line is added", async () => {
    const server = await mcpWith(["search"]);
    const mcp_servers = [{ id: "finder", transport: "http", endpoint: server.url }];
    const allowed_tools = { finder: ["search"] };
    const agents = [
      agent("a", { allowed_tools, datasource_ids: ["wiki"], interrupt_on: { finder: { search: true } } }),
      agent("b", { allowed_tools, rag_collection_ids: [] }),
    ];
    const folder = await running(file({ mcp_servers, agents }));
    await folder.run("b", "Hi");
    assert.deepEqual([offered(folder.model.requests[0]), server.requests], [[], []]);
    assert.deepEqual(specOf(folder, "a").steps[0].agent.tools, [{ knowledge: "wiki", approval: true }]);
    const wiki = parseAllDocuments(folder.read("resources.agent.yaml")).at(-1).toJS();
    assert.equal(grants(wiki.spec.access, "use", { user: "u", teams: [] }), false);

    const [, line] = /todo: `finder` is off.* add `(.*)` to `tools` in b\.agent\.yaml/.exec(folder.report);
    folder.write(
      "b.agent.yaml",
      folder.read("b.agent.yaml").replace(/^( +)steering:/m, `$1tools:\n$1  ${line}\n$&`),
    );
    await folder.run("b", "Hi");
    assert.deepEqual(offered(folder.model.requests[1]), ["search"]);
  });

  it("takes the narrower reading of a rule in an unusual shape", async () => {
    const allowed_tools = { db: ["drop"] };
    const agents = [
      agent("listed", { allowed_tools, interrupt_on: { db: ["drop"] } }),
      agent("whole", { allowed_tools, interrupt_on: { db: { allowed_decisions: ["approve"] } } }),
      agent("renamed", { builtin_tools: { wait: { enabled: false }, sleep: { enabled: true } } }),
      agent("unsure", { enabled: "${ON:-false}", owner_team: "ops", visibility: "team" }),
      agent("seeded", { owner_id: "system" }),
    ];
    const folder = await imported(file({ agents }));
    assert.deepEqual(
      ["listed", "whole", "renamed"].map((id) => specOf(folder, id).steps[0].agent.tools?.[0].approval),
      [true, { editable: false }, undefined],
    );
    assert.doesNotMatch(folder.read("renamed.agent.yaml"), /wait/);
    await assert.rejects(folder.run("unsure", "Hi"), /enabled: false/);
    assert.equal(specOf(folder, "unsure").access.owner, "ops");
    assert.equal(grants(specOf(folder, "seeded").access, "use", { user: "system", teams: [] }), false);
    await assert.rejects(
      imported({
        "a.yaml": `${stringify(agent("a", { enabled: true, allowed_tools: {} }))}enabled: false\n`,
      }),
      /a\.yaml:9: "enabled" is already set/,
    );
  });

  it("gives a step no tools that its override may have taken", async () => {
    const steps = [
      { agent_id: "a", prompt: "1", config_override: { allowed_tools: {} } },
      { agent_id: "a", prompt: "2", config_override: null },
    ];
    const agents = [agent("a", { builtin_tools: { current_datetime: { enabled: true } } })];
    const folder = await running(file({ agents, workflow_configs: [{ id: "w", steps }] }));
    await folder.run("w", "x");
    assert.deepEqual(folder.model.requests.map(offered), [[], ["current_datetime"]]);
    assert.match(folder.report, /todo: `config_override`.* a-step-1\.agent\.yaml/);
  });

  it("lets no shared credential stand in for the caller's", async () => {
    const server = await mcpWith(["get"]);
    const credential_sources = [
      { kind: "provider_connection", target: "env", name: "GH", fallback_env: "SHARED" },
    ];
    const mcp_servers = [
      { id: "remote", transport: "http", endpoint: server.url, credential_sources },
      { id: "local", transport: "stdio", command: "srv", credential_sources },
    ];
    const folder = await running(
      file({ mcp_servers, agents: [agent("a", { allowed_tools: { remote: true } })] }),
    );
    assert.deepEqual([(await folder.run("a", "Hi")).error.code, server.requests], ["resource_denied", []]);
    const local = parseAllDocuments(folder.read("resources.agent.yaml"))[1].toJS();
    assert.equal(grants(local.spec.access, "use", { user: "u", teams: [] }), false);
  });

  it("asks before every tool when `interrupt_on` names no server", async () => {
    for (const [interrupt_on, approval] of [
      [true, true],
      [["search"], true],
      [{ allowed_decisions: ["approve", "reject"] }, { editable: false }],
      [false, undefined],
      [[], undefined],
    ]) {
      const folder = await imported(file(agent("a", { allowed_tools: { docs: true }, interrupt_on })));
      assert.deepEqual(specOf(folder, "a").steps[0].agent.tools[0].approval, approval);
    }
  });

  it("writes no credential", async () => {
    const mcp_servers = [
      {
        id: "local",
        transport: "stdio",
        command: "srv",
        args: ["--token", "hunter-1"],
        env: { API_KEY: "hunter-2", PORT: 80 },
      },
      {
        id: "old",
        transport: "sse",
        endpoint: "https://a.example/sse?key=hunter-3",
        credential_sources: [
          { kind: "secret_ref", target: "header", name: "X-Api-Key", secret_ref: "hunter-4" },
        ],
      },
      {
        id: "bot",
        transport: "http",
        endpoint: "https://a.example",
        auth: { type: "bot_token", secret_ref: "BOT_TOKEN" },
      },
    ];
    const folder = await imported(file({ mcp_servers }));
    for (const path of folder.written) assert.doesNotMatch(readFileSync(path, "utf8"), /hunter/);
    const [local, old, bot] = parseAllDocuments(folder.read("resources.agent.yaml")).map(
      (one) => one.toJS().spec,
    );
    assert.deepEqual(
      [local.env, old.transport, old.headers, bot.headers],
      [
        { API_KEY: "${LOCAL_API_KEY}", PORT: "80" },
        "sse",
        { "X-Api-Key": "${OLD_X_API_KEY}" },
        { Authorization: "Bearer ${BOT_TOKEN}" },
      ],
    );
  });

  it("leaves other systems' agents alone", () => {
    for (const text of [
      "name: a\nsystem_prompt: b\nmodel: gpt",
      "mcp_servers:\n  git: { command: x }",
      "system_prompt: [",
    ])
      assert.equal(importerOf("a.yaml", text), undefined);
  });
});

(existsSync(CORPUS) ? describe : describe.skip)(
  "CAIPE's own seed files (skipped where they are absent)",
  () => {
    /** Every server's address becomes that of a fake, and the user gets a token where one is needed. */
    async function seeded(name, tools, replies) {
      const server = await mcpWith(tools);
      const folder = await running(`${CORPUS}caipe/${name}`, replies, {
        WEBEX_PAM_TOKEN: "bot-token",
        MINE: "own-token",
      });
      const resources = folder
        .read("resources.agent.yaml")
        .replaceAll(/^ {2}url: .*/gm, `  url: ${server.url}`);
      folder.write(
        "resources.agent.yaml",
        resources.replace("user_tokens: {}", 'user_tokens: { tester: "${MINE}" }'),
      );
      return { ...folder, server };
    }

    it("run an agent over two servers", async () => {
      const folder = await seeded(
        "app-config.finops.yaml",
        ["spend"],
        [call("spend"), call("cloudability_spend")],
      );
      assert.equal((await folder.run("grid-finops-agent", "Costs?", WRITES)).output, "<spend done>");
      assert.equal(folder.server.sent("tools/call").length, 2);
    });

    it("run each agent of a stack with its tools, and a subagent", async () => {
      const { agents } = parse(readFileSync(`${CORPUS}caipe/pod-meeting-stack.yaml`, "utf8"));
      const listed = (one) => Object.values(one.allowed_tools).flat();
      const replies = [call("webex-transcript-miner", { input: "m1" }), call("webex_list_transcripts")];
      const folder = await seeded("pod-meeting-stack.yaml", [...new Set(agents.flatMap(listed))], replies);
      assert.equal(
        (await folder.run(agents[2].id, "Notes", WRITES)).output,
        "<<webex_list_transcripts done>>",
      );
      const tokens = new Set(folder.server.requests.map(({ headers }) => headers.authorization));
      assert.deepEqual(tokens, new Set([undefined, "Bearer bot-token", "Bearer own-token"]));
      for (const one of agents) {
        assert.equal((await folder.run(one.id, "Hi")).output, "<Hi>");
        const request = folder.model.requests.at(-1);
        const prompt = one.system_prompt.replaceAll(/\{\{user\.\w+\}\}/g, "tester").replace("{{date}}", "");
        assert.equal(request.json.messages[0].content.trim(), prompt.trim());
        assert.deepEqual(
          listed(one).filter((name) => !offered(request).includes(name)),
          [],
        );
      }
    });

    it("run a workflow once its absent agents are supplied", async () => {
      const folder = await seeded("app-config.yaml", []);
      assert.match((await folder.run("wf-movie-guessing")).error.message, /Replace the placeholder/);
      for (const { subflow } of specOf(folder, "wf-movie-guessing").steps) {
        const steps =
          '- { id: s, agent: { model: bedrock-global-anthropic-claude-haiku-4-5-202510, prompt: "{{ input }}" } }';
        folder.write(`${subflow.workflow}.agent.yaml`, workflow(steps, "", subflow.workflow));
      }
      const { steps } = await folder.run("wf-movie-guessing");
      assert.equal(
        pathOf({ steps: steps.filter(({ id }) => !id.includes("/")) }),
        "ask-questions name-a-movie send-message evaluate",
      );
      assert.equal(folder.model.requests.length, 4);
    });
  },
);
