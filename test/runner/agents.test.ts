import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, pathOf, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const call = (name, args = {}) => ({ calls: [{ name, args }] });
const finish = (outcome, result = "the answer") => call("finish", { outcome, result });

/** An agent whose model gives these turns, the last one again and again. `shop` is an HTTP server for its tools. */
async function agentWith(
  turns,
  {
    agent = "",
    routes = "",
    tools = "{ ref: lookup }",
    after = "",
    rest = "",
    files = {},
    shop: answer = ({ url }) => ({ body: { url } }),
  } = {},
) {
  const model = await kept(
    startModelServer((body, _stream, count) =>
      typeof turns === "function" ? turns(body, count) : (turns[count - 1] ?? turns.at(-1)),
    ),
  );
  const shop = await kept(startServer(answer));
  const steps = [
    `- { id: agent, kind: AutonomousAgent, agent: { steering: Help., tools: [${tools}], ${agent} }, routes: { ${routes} } }`,
    ...(/ref: lookup/.test(tools)
      ? [
          `- { id: lookup, kind: APICall, description: Finds an order., output_key: order, http: { url: "${shop.url}/{{ id }}" } }`,
        ]
      : []),
    ...(/ref: refund/.test(tools)
      ? [
          `- { id: refund, kind: APICall, description: Refunds., http: { url: "${shop.url}/refund", timeout: 0.5, body: { amount: "{{ args.amount }}" } } }`,
        ]
      : []),
    after,
  ].join("\n");
  const folder = project({ "main.agent.yaml": workflow(steps, rest) + modelAt(model), ...files });
  const result = await folder.run("hi", { allowSideEffects: true });
  const sent = (turn) => model.requests.at(turn).json;
  return {
    ...result,
    folder,
    model,
    shop,
    runs: await folder.runs(),
    sent,
    lastSaid: () => sent(-1).messages.at(-1).content,
  };
}

describe("an agent's tools", () => {
  it("are offered with the parameters that their steps read, and called with nothing else", async () => {
    const run = await agentWith([call("lookup", { id: 7, extra: 1 }), "It is order 7."]);
    assert.deepEqual(run.sent(0).tools[0].function, {
      name: "lookup",
      description: "Finds an order.",
      parameters: { type: "object", properties: { id: {} }, required: ["id"] },
    });
    assert.deepEqual(
      [run.output, pathOf(run), run.lastSaid()],
      ["It is order 7.", "agent lookup", '{"url":"/7"}'],
    );
    assert.equal(run.folder.events.find(({ step }) => step === "lookup").input, '{"id":7}');
  });

  it("answer the model when it errs, or when they fail", async () => {
    for (const [turn, words] of [
      [call("lookup"), /required property "id"/],
      [call("lokup", { id: 1 }), /Did you mean "lookup"/],
      [call("lookup", { id: "gone" }), /404/],
    ]) {
      const run = await agentWith([turn, "Sorry."], { shop: () => ({ status: 404, body: "" }) });
      assert.equal(run.output, "Sorry.");
      assert.match(run.lastSaid(), words);
    }
  });

  it("run side by side when they only read", async () => {
    const both = {
      calls: [
        { name: "lookup", args: { id: 1 } },
        { name: "lookup", args: { id: 2 } },
      ],
    };
    const second = Promise.withResolvers();
    const run = await agentWith([both, "ok"], {
      shop: ({ url }, _response, count) => (
        count === 2 && second.resolve(), second.promise.then(() => ({ body: url }))
      ),
    });
    assert.deepEqual(
      run
        .sent(1)
        .messages.slice(-2)
        .map(({ content }) => content),
      ["/1", "/2"],
    );
  });

  it("share their result with later steps only under writes_context", async () => {
    const after =
      '- { id: tell, kind: Response, response: "{{ order.url | default: 0 }} {{ steps.lookup.url | default: 0 }} {{ agent_result }}" }';
    assert.equal(
      (
        await agentWith([call("lookup", { id: 7 }), "done"], {
          tools: "{ ref: lookup, writes_context: true }",
          after,
        })
      ).output,
      "/7 /7 done",
    );
    await assert.rejects(agentWith([""], { after }), /writes_context: true/);
  });

  it("include workflows, and the built-ins", async () => {
    const files = {
      "sub.yaml": workflow('- { id: up, kind: Response, response: "{{ input | upcase }}" }', "", "shout"),
    };
    const tools =
      "{ workflow: shout }, { builtin: run_workflow, workflows: [shout] }, { builtin: user_info }, { builtin: wait }, { builtin: current_datetime }";
    const calls = [
      ["shout", { input: "a" }],
      ["run_workflow", { workflow: "shout", input: "b" }],
      ["user_info", {}],
      ["wait", { seconds: 0.01 }],
      ["current_datetime", { timezone: "Asia/Tokyo" }],
      ["wait", { seconds: 999 }],
    ];
    const run = await agentWith([{ calls: calls.map(([name, args]) => ({ name, args })) }, "ok"], {
      tools,
      files,
    });
    const said = run
      .sent(1)
      .messages.slice(-6)
      .map(({ content }) => content);
    assert.deepEqual(said.slice(0, 4), ["A", "B", '{"id":"tester"}', "Waited 0.01 s."]);
    assert.match(said[4], /GMT\+9/);
    assert.match(said[5], /do not fit/);
  });

  it("can ask a person", async () => {
    const run = await agentWith([call("ask_person", { question: "Which order?" }), "ok"], {
      tools: "{ builtin: ask_person }",
    });
    assert.deepEqual([run.approvals[0].kind, run.approvals[0].message], ["input", "Which order?"]);
    await run.runs.decide(run.approvals[0].id, "approved", "Order 7");
    assert.equal(run.lastSaid(), "Order 7");
  });

  it("make no write in a run that allows none, whatever the routes say", async () => {
    const { folder, shop } = await agentWith(["no call yet", call("refund", { amount: 1 })], {
      tools: "{ ref: refund }",
      routes: "error: END",
    });
    assert.deepEqual(
      [(await folder.run("")).error.code, shop.requests.length],
      ["side_effects_not_approved", 0],
    );
  });

  it("repeat a write of unknown outcome only if a person says so", async () => {
    const run = await agentWith([call("refund", { amount: 1 })], {
      tools: "{ ref: refund }",
      shop: () => undefined,
    });
    assert.deepEqual([run.status, run.shop.requests.length], ["waiting", 1]);
    assert.match(run.approvals[0].message, /may or may not have taken effect/);
  });
});

describe("a tool's approval", () => {
  const tools =
    "{ ref: refund, parameters: { properties: { amount: {} }, required: [amount] }, approval: { when: amount > 50 } }";
  const refunding = (amount) => agentWith([call("refund", { amount }), "done"], { tools });
  const amounts = ({ shop }) => shop.requests.map(({ body }) => JSON.parse(body).amount);

  it("is not asked for where its condition does not hold, and is where it cannot be tested", async () => {
    assert.deepEqual(amounts(await refunding(50)), [50]);
    for (const amount of ["80", "lots", [80]])
      assert.deepEqual(await refunding(amount).then((run) => [run.status, amounts(run)]), ["waiting", []]);
  });

  it("lets a person approve, edit or reject, and asks the model no turn twice", async () => {
    for (const [args, sent, words] of [
      [["approved"], [80], /^\{"url"/],
      [["approved", "", { amount: 40 }], [40], /changed the arguments to \{"amount":40\}/],
      [["rejected", "Too much."], [], /rejected this call.*Too much/],
    ]) {
      const run = await refunding(80);
      assert.deepEqual([run.approvals[0].kind, run.approvals[0].values], ["tool", { amount: 80 }]);
      assert.equal((await run.runs.decide(run.approvals[0].id, ...args)).output, "done");
      assert.deepEqual([amounts(run), run.model.requests.length], [sent, 2]);
      assert.match(run.lastSaid(), words);
    }
  });
});

describe("an agent's end", () => {
  const OUTCOMES = { agent: "outcome: { enum: [solved, escalate] }", routes: "solved: END, escalate: END" };

  it("is the outcome that it finishes with, after a reminder if need be", async () => {
    const run = await agentWith(["I think we are done.", finish("nonsense"), finish("escalate")], OUTCOMES);
    assert.deepEqual([pathOf(run), run.output], ["agent:escalate", "the answer"]);
    assert.equal(pathOf(await agentWith(['{"outcome": "solved", "result": "x"}'], OUTCOMES)), "agent:solved");
  });

  for (const [exit, agent, turns] of [
    ["max_iterations", "max_iterations: 3", 3],
    ["budget_exceeded", "token_budget: 20", 2],
  ]) {
    it(`takes the ${exit} route, else error`, async () => {
      const own = await agentWith([call("lookup", { id: 1 })], { agent, routes: `${exit}: END` });
      assert.deepEqual(
        [own.status, own.steps[0].signal, own.model.requests.length],
        ["completed", exit, turns],
      );
      assert.equal(
        (await agentWith([call("lookup", { id: 1 })], { agent, routes: "error: END" })).steps[0].signal,
        "error",
      );
    });
  }

  it("takes no route when it is the run's budget that is spent", async () => {
    const run = await agentWith([call("lookup", { id: 1 })], {
      routes: "budget_exceeded: END, error: END",
      rest: "limits: { max_tokens: 20 }",
    });
    assert.deepEqual([run.status, run.error.code], ["failed", "budget_exceeded"]);
  });

  it("is the first outcome on the mock model", async () => {
    const step =
      '- { id: a, kind: AutonomousAgent, agent: { steering: x, prompt: "{{ input }}", outcome: { enum: [b, a] } }, routes: { a: END, b: END } }';
    assert.deepEqual(
      await project(workflow(step))
        .run("hi")
        .then((run) => [pathOf(run), run.output, run.mock]),
      ["a:b", "hi", true],
    );
  });
});

describe("an agent's files", () => {
  const files = {
    "p/rules.md": "\uFEFFBe {{ brief }}.\r\nAlways.\r\n",
    "s/refunds/SKILL.md": "---\ndescription: How to refund\n---\nAsk for the receipt.",
  };

  it("are its steering, and skills that are listed but loaded only on request", async () => {
    const run = await agentWith([call("load_skill", { name: "refunds" }), "ok"], {
      agent: "steering_files: [p/rules.md], skills: [./s/refunds/SKILL.md]",
      tools: "",
      files,
    });
    assert.equal(run.sent(0).messages[0].content, "Help.\n\nBe {{ brief }}.\nAlways.");
    assert.match(run.sent(0).tools[0].function.description, /- refunds: How to refund/);
    assert.doesNotMatch(JSON.stringify(run.sent(0)), /receipt/);
    assert.equal(run.lastSaid(), "Ask for the receipt.");
  });

  it("cannot be outside the project or hold its secrets, by a link either", async () => {
    for (const path of ["../x.md", "/etc/hostname", ".env", "a/../.git/config"])
      await assert.rejects(
        project(workflow(`- { id: a, agent: { skills: ["${path}"] } }`)).run(""),
        /outside the project|cannot reach/,
      );
    const folder = project({
      "main.agent.yaml": workflow("- { id: a, agent: { skills: [link.md] } }"),
      ".env": "KEY=x",
    });
    symlinkSync(join(folder.root, ".env"), join(folder.root, "link.md"));
    await assert.rejects(folder.run(""), /cannot reach "\.env"/);
  });
});

describe("middleware", () => {
  const LOOKUP = call("lookup", { id: 1 });

  it("falls back to another model, in mid-conversation", async () => {
    const spare = await kept(startModelServer(() => "from the spare"));
    const run = await agentWith([LOOKUP, { status: 503, body: {} }], {
      agent: "middleware: { fallback: [spare] }",
      files: { "spare.yaml": modelAt(spare, "", "spare") },
    });
    assert.deepEqual([run.output, spare.requests[0].json.messages.at(-1).role], ["from the spare", "tool"]);
  });

  it("follows a model's own fallback, and names both failures", async () => {
    const [down, spare] = [
      await kept(startModelServer(() => ({ status: 503, body: {} }))),
      await kept(
        startModelServer((_body, _stream, count) => (count === 1 ? "spare" : { status: 429, body: {} })),
      ),
    ];
    const folder = project(
      workflow("- { id: a, agent: {} }") +
        modelAt(down, "fallback: spare") +
        modelAt(spare, "fallback: default", "spare"),
    );
    assert.equal((await folder.run("")).output, "spare");
    assert.match((await folder.run("")).error.message, /503.*fallback failed too.*429/);
  });

  it("stops calls at a limit", async () => {
    for (const limit of ["max_tool_calls", "max_calls_per_tool"]) {
      const run = await agentWith([LOOKUP, LOOKUP, "ok"], { agent: `middleware: { ${limit}: 1 }` });
      assert.equal(run.shop.requests.length, 1);
      assert.match(run.lastSaid(), /limit is reached/);
    }
  });

  it("empties old results without parting them from their calls, and cuts long ones visibly", async () => {
    const run = await agentWith([LOOKUP, LOOKUP, "ok"], {
      agent: "middleware: { keep_tool_results: 1, max_result_length: 100 }",
      shop: () => ({ body: "x".repeat(150) }),
    });
    const [old, latest] = run
      .sent(2)
      .messages.filter(({ role }) => role === "tool")
      .map(({ content }) => content);
    assert.match(old, /cleared/);
    assert.match(latest, /^x{100}\n\[Cut: 50 more/);
  });

  it("masks personal data before the model sees it", async () => {
    const run = await agentWith([LOOKUP, "ok"], {
      agent: 'prompt: "{{ input }} a@example.com", middleware: { mask_pii: true }',
      shop: () => ({ body: "b@example.com" }),
    });
    assert.deepEqual([run.sent(1).messages[1].content, run.lastSaid()], ["hi [email]", "[email]"]);
  });
});

describe("memory", () => {
  it("keeps whole turns with their tool calls, for completed runs of one session", async () => {
    const answer = (body) =>
      body.messages.at(-1).content === "fail"
        ? { status: 400, body: {} }
        : body.messages.at(-1).role === "tool"
          ? "found"
          : call("lookup", { id: 1 });
    const { folder, sent } = await agentWith(answer, {
      agent: 'prompt: "{{ input }}", memory: { turns: 2 }',
    });
    for (const [input, session] of [
      ["one", "s"],
      ["two", "s"],
      ["fail", "s"],
      ["other", "t"],
      ["three", "s"],
      ["four", "s"],
    ])
      await folder.run(input, { session });
    const told = sent(-2).messages.map(({ role, content }) => (role === "user" ? content : role));
    assert.equal(told.join(" "), "system two assistant tool assistant three assistant tool assistant four");
  });

  it("keeps a named conversation only for the runs that its agent took part in", async () => {
    const server = await kept(startModelServer(() => "ok"));
    const steps = `
      - { id: pick, kind: Router, when: "contains: bill", routes: { true: billing, false: END } }
      - { id: billing, agent: { prompt: "{{ input }}", memory: { key: billing } } }`;
    const folder = project(workflow(steps) + modelAt(server));
    for (const input of ["bill 1", "weather", "bill 2"]) await folder.run(input, { session: "s" });
    assert.deepEqual(
      server.requests[1].json.messages.map(({ content }) => content),
      ["bill 1", "ok", "bill 2"],
    );
  });
});

describe("the supervisor", () => {
  const LOOKUP = call("lookup", { id: 1 });
  const supervised = (supervisor, turns = [LOOKUP], more = {}) =>
    agentWith(turns, { rest: `supervisor: { ${supervisor} }`, routes: "aborted: END", ...more });

  for (const [rule, turns] of [
    ["when: tool_repeated, count: 3", 3],
    ["when: iteration_reached, gte: 2", 2],
    ["when: budget_fraction, gt: 0.5", 4],
  ]) {
    it(`aborts by the rule { ${rule} }`, async () => {
      const run = await supervised(`rules: [{ ${rule}, then: abort }]`, [LOOKUP], {
        agent: "token_budget: 100",
      });
      assert.deepEqual([run.steps[0].signal, run.model.requests.length], ["aborted", turns]);
    });
  }

  it("steers once for each violation", async () => {
    const run = await supervised(
      "on_violation: steer, steer_message: Refocus., rules: [{ when: iteration_reached, gte: 1 }]",
      [LOOKUP, LOOKUP, "ok"],
    );
    assert.equal(
      run.sent(2).messages.filter(({ content }) => content === "Guidance from the supervisor: Refocus.")
        .length,
      1,
    );
  });

  it("pauses, for a person to resume, steer or abort", async () => {
    for (const [args, signal, said] of [
      [["resume"], "default", /url/],
      [["steer", "Stop now."], "default", /Stop now\./],
      [["abort"], "aborted"],
    ]) {
      const run = await supervised("rules: [{ when: tool_repeated, count: 2 }]", [LOOKUP, LOOKUP, "ok"]);
      assert.deepEqual([run.status, run.approvals[0].kind], ["waiting", "pause"]);
      const { json } = await run.folder.cli(args[0], run.run_id, ...args.slice(1), "--json");
      assert.deepEqual([json.steps[0].signal, run.shop.requests.length], [signal, 2]);
      if (said) assert.match(run.lastSaid(), said);
    }
  });

  it("has a model judge every nth turn by the criteria file, and steers with its reason", async () => {
    const judge = await kept(startModelServer(() => '{"reason": "It repeats itself.", "verdict": "fail"}'));
    const files = { "judge.yaml": modelAt(judge, "", "judge"), "policy.md": "No repeats." };
    const run = await supervised(
      "model: judge, criteria: Unused., criteria_file: policy.md, every_n_iterations: 2, on_violation: steer",
      [LOOKUP, LOOKUP, "ok"],
      { files },
    );
    assert.deepEqual(
      [judge.requests.length, run.lastSaid()],
      [1, "Guidance from the supervisor: It repeats itself."],
    );
    assert.match(judge.requests[0].body, /No repeats\..*lookup/);
  });

  it("pauses the run when its judge fails", async () => {
    const judge = await kept(startModelServer(() => "hmm"));
    const run = await supervised("model: judge, criteria: x, on_violation: steer", [LOOKUP], {
      files: { "judge.yaml": modelAt(judge, "", "judge") },
    });
    assert.match(run.approvals[0].message, /judge gave no verdict/);
  });
});

describe("a person at another terminal", () => {
  for (const [action, check] of [
    ["steer", (run) => assert.match(run.lastSaid(), /^Guidance from .*: Be brief\.$/)],
    ["pause", (run) => assert.deepEqual([run.status, run.model.requests.length], ["waiting", 1])],
    [
      "abort",
      (run) =>
        assert.deepEqual([run.status, run.error.signal, run.shop.requests.length], ["failed", "aborted", 1]),
    ],
  ]) {
    it(`can ${action} a live agent, between its turns`, async () => {
      let cli;
      const model = await kept(
        startModelServer(async (_body, _stream, count) => {
          if (count > 1) return "ok";
          await cli(action, folder.events[0].runId, "Be brief.");
          return call("lookup");
        }),
      );
      const shop = await kept(startServer(() => ({ body: "x" })));
      const steps = `- { id: a, kind: AutonomousAgent, agent: { steering: x, tools: [{ ref: lookup }] } }\n- { id: lookup, kind: APICall, description: x, http: { url: "${shop.url}" } }`;
      const folder = project(workflow(steps) + modelAt(model));
      ({ cli } = folder);
      check({
        ...(await folder.run("")),
        model,
        shop,
        lastSaid: () => model.requests.at(-1).json.messages.at(-1).content,
      });
    });
  }
});

describe("a test of an agent", () => {
  it("scripts its turns, runs its real tool loop, and decides its approvals", async () => {
    const steps = `
      - { id: a, kind: AutonomousAgent, agent: { steering: x, tools: [{ ref: pay, approval: true }], outcome: { enum: [paid, held] } }, routes: { paid: END, held: END } }
      - { id: pay, kind: Template, description: Pays., template: "paid {{ amount }}" }`;
    const turns = "turns: [{ call: pay, args: { amount: 8 } }, { signal: held, result: bye }]";
    const cases = [
      `mocks: { a: { ${turns} }, pay: { approval: approved } }, expected: { equals: bye, when: steps.pay == "paid 8" }`,
      `mocks: { a: { ${turns}, approval: rejected } }, expected: { must_not_call: pay }`,
      `mocks: { a: { ${turns} } }, expected: { status: waiting }`,
      "mocks: { a: { error: max_iterations } }, expected: { status: failed }",
    ];
    const tests = document(
      "Tests",
      "t",
      `workflow: main\ncases:\n${cases.map((one, n) => `  - { id: c${n}, ${one} }`).join("\n")}`,
    );
    const { json } = await project(workflow(steps) + tests).cli("test", "--json");
    assert.deepEqual([json.passed, json.cases.flatMap(({ failures }) => failures)], [4, []]);
  });
});
