import assert from "node:assert/strict";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, pathOf, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const SHOUT = workflow('- { id: up, kind: Response, response: "{{ input | upcase }}" }', "", "shout");

describe("Subflow", () => {
  it("gives its workflow only the input, and shows its steps in the trace", async () => {
    const folder = project({
      "main.agent.yaml": workflow(
        '- { id: a, kind: Template, template: "hi {{ input }}" }\n- { id: sub, kind: Subflow, subflow: { workflow: shout } }',
      ),
      "other.yaml": SHOUT,
    });
    const result = await folder.run("you");
    assert.deepEqual([result.output, pathOf(result)], ["HI YOU", "a sub shout/up"]);
    assert.equal(folder.events.find(({ step }) => step === "shout/up").parent, "sub");
  });

  it("fails with its workflow's failure, at that file's line, and can route it", async () => {
    const inner = workflow('- { id: x, kind: Template, template: "{{ input.no }}" }', "", "inner");
    const run = (routes) =>
      project({
        "main.agent.yaml": workflow(`- { id: sub, kind: Subflow, subflow: { workflow: inner }, ${routes} }`),
        "inner.yaml": inner,
      }).run({});
    const { error } = await run("");
    assert.deepEqual([error.step, error.file, error.line], ["sub", "inner.yaml", 6]);
    assert.match(error.message, /^In "inner", at "inner\/x": "input.no" is not set/);
    assert.equal((await run("routes: { error: END }")).status, "completed");
  });

  it("uses the models of its own file, and shares the run's limits", async () => {
    const [outer, inner] = [
      await kept(startModelServer(() => "outer")),
      await kept(startModelServer(() => "inner")),
    ];
    const files = (limits) => ({
      "main.agent.yaml":
        workflow(
          "- { id: a, agent: {} }\n- { id: sub, kind: Subflow, subflow: { workflow: inner }, routes: { error: END } }",
          limits,
        ) + modelAt(outer),
      "inner.yaml": workflow("- { id: b, agent: {} }", "", "inner") + modelAt(inner),
    });
    assert.equal((await project(files("")).run("")).output, "inner");
    for (const limit of ["max_tokens: 20", "max_steps: 2"])
      assert.equal((await project(files(`limits: { ${limit} }`)).run("")).error.code, "budget_exceeded");
  });

  it("nests 8 deep and no deeper", async () => {
    const chain = (length) =>
      Array.from({ length }, (_, n) =>
        workflow(
          n + 1 < length
            ? `- { id: s, kind: Subflow, subflow: { workflow: w${n + 1} } }`
            : "- { id: s, kind: Response, response: deep }",
          "",
          n === 0 ? "main" : `w${n}`,
        ),
      ).join("");
    assert.equal((await project(chain(8)).run("")).output, "deep");
    assert.match((await project(chain(9)).run("")).error.message, /more than 8 deep/);
  });

  it("waits for an approval inside it, and goes on from there", async () => {
    const inner = workflow(
      '- { id: ask, kind: HumanInTheLoop, human: { message: "{{ input }}?" }, routes: { approved: END, rejected: END } }',
      "",
      "inner",
    );
    const folder = project(workflow("- { id: each, kind: Map, map: { workflow: inner } }") + inner);
    const { approvals } = await folder.run(["a", "b"]);
    assert.deepEqual(
      approvals.map(({ message }) => message),
      ["a?", "b?"],
    );
    const runs = await folder.runs();
    assert.equal((await runs.decide(approvals[1].id, "approved")).status, "waiting");
    assert.deepEqual((await runs.decide(approvals[0].id, "approved")).output, ["a", "b"]);
  });
});

describe("Map", () => {
  const mapping = (settings, input, rest = "") =>
    project(
      workflow(
        `- { id: tag, kind: Template, template: "#" }\n- { id: each, kind: Map, map: { over: input, ${settings} } }`,
        rest,
      ) + SHOUT,
    ).run(input);
  const INLINE = 'steps: [{ id: one, kind: Template, template: "{{ steps.tag }}{{ index }}:{{ item }}" }]';

  it("takes a list, a JSON list or lines, and its inline steps see the names around it", async () => {
    for (const input of [["a", "b"], '["a", "b"]', " a \r\n\r\nb\n"])
      assert.deepEqual((await mapping(INLINE, input)).output, ["#0:a", "#1:b"]);
    assert.deepEqual((await mapping("workflow: shout", [])).output, []);
    assert.match((await mapping(INLINE, { a: 1 })).error.message, /must be a list or a text/);
    assert.match((await mapping(`${INLINE}, max_items: 1`, ["a", "b"])).error.message, /2 items/);
  });

  it("keeps item order, with no more at a time than its concurrency", async () => {
    const held = [];
    let most = 0;
    const server = await kept(
      startServer(
        ({ url }) =>
          new Promise((answer) => {
            most = Math.max(
              most,
              held.push(() => answer({ body: url })),
            );
            if (held.length === 3) for (const release of held.splice(0).reverse()) release();
          }),
      ),
    );
    const { output } = await mapping(
      `concurrency: 3, steps: [{ id: get, kind: APICall, http: { url: "${server.url}/{{ item }}" } }]`,
      [1, 2, 3, 4, 5, 6],
    );
    assert.deepEqual([output.join(""), most], ["/1/2/3/4/5/6", 3]);
  });

  it("ends the other items at a failure, or collects it", async () => {
    const server = await kept(
      startServer(({ url }) =>
        url === "/hang"
          ? undefined
          : server.request(2).then(() => ({ status: url === "/bad" ? 400 : 200, body: "fine" })),
      ),
    );
    const get = `steps: [{ id: get, kind: APICall, http: { url: "${server.url}/{{ item }}" } }]`;
    assert.match(
      (await mapping(`${get}, concurrency: 2`, ["hang", "bad", "never"])).error.message,
      /^In item 1, at "get"/,
    );
    await Promise.all(server.requests.map(({ closed }) => closed));
    assert.equal(server.requests.length, 2);
    const { output } = await mapping(`${get}, on_error: collect`, ["good", "bad"]);
    assert.deepEqual(output[0], { item: "good", ok: true, result: "fine", error: null });
    assert.deepEqual([output[1].ok, output[1].error.code], [false, "node_error"]);
  });

  it("counts max_steps for each item, through 10,000 of them", async () => {
    const { output } = await mapping(
      INLINE,
      Array.from({ length: 10_000 }, (_, n) => n),
      "limits: { max_steps: 2 }",
    );
    assert.equal(output.at(-1), "#9999:9999");
  });
});

describe("Loop", () => {
  const looping = (goal) =>
    project(
      workflow(`
      - id: grow
        kind: Loop
        loop: { until: "previous.size >= ${goal}", max_iterations: 3, steps: [{ id: add, kind: Template, template: "{{ previous }}x" }] }
        routes: { default: END, exhausted: tired }
      - { id: tired, kind: Response, response: "only {{ steps.grow }}" }`),
    ).run("");

  it("feeds each reply to the next round, until it holds or is exhausted", async () => {
    assert.deepEqual([(await looping(2)).output, (await looping(9)).output], ["xx", "only xxx"]);
  });
});

describe("a Note", () => {
  it("is passed over, at the start too", async () => {
    const result = await project(
      workflow(
        '- { id: n, kind: Note, note: "{{ not a template" }\n- { id: a, kind: Template, template: a }\n- { id: m, kind: Note, note: x }\n- { id: b, kind: Template, template: "{{ previous }}b" }',
      ),
    ).run("");
    assert.deepEqual([result.output, result.steps.map(({ id }) => id)], ["ab", ["a", "b"]]);
  });
});

describe("a form", () => {
  const asking = (more) =>
    project(
      workflow(`
      - { id: ask, kind: HumanInTheLoop, human: { message: How much?, ${more} }, routes: { approved: tell, rejected: tell } }
      - { id: tell, kind: Response, response: "{{ steps.ask }}" }`),
    );
  const FORM =
    "form: { type: object, required: [amount], properties: { amount: { type: number }, note: { default: none } } }";

  it("stays open until its values fit, and then joins the result", async () => {
    const folder = asking(FORM);
    const { id } = (await folder.run("")).approvals[0];
    for (const [args, words] of [
      [[], /required property "amount"/],
      [["--values", '{"amount":"x"}'], /In "amount"/],
      [["--values", '{"amout":1}'], /Did you mean "amount"/],
    ]) {
      const { code, stderr } = await folder.cli("approve", id, ...args);
      assert.equal(code, 2);
      assert.match(stderr, words);
    }
    const { output } = (await folder.cli("approve", id, "--values", '{"amount":5}', "--json")).json;
    assert.deepEqual([output.amount, output.note, output.decision], [5, "none", "approved"]);
  });

  it("is rejected once its time is up, even by an approval that comes late", async () => {
    const folder = asking("timeout: 0.2");
    const waiting = await folder.run("");
    const runs = await folder.runs();
    while (waiting.approvals.some(({ expires_at }) => Date.now() <= expires_at))
      await new Promise((resolve) => setTimeout(resolve, 20));
    const { id } = folder.events.find(({ type }) => type === "approval.requested");
    await assert.rejects(runs.decide(id, "approved"), /already rejected by timeout/);
    assert.equal((await runs.resume(waiting.run_id)).output.decision, "rejected");
  });

  it("is only for its approvers", async () => {
    const folder = asking("approvers: [lead]");
    await assert.rejects(
      (await folder.runs()).decide((await folder.run("")).approvals[0].id, "approved"),
      /Only "lead" may decide/,
    );
  });
});

describe("a test", () => {
  it("gives each item of a Map its own mock", async () => {
    const tests = document(
      "Tests",
      "t",
      "workflow: main\ncases: [{ id: c, input: [1, 2, 3], mocks: { inner: [{ result: a }, { result: b }] }, expected: { equals: [a, b, b], must_call: inner } }]",
    );
    assert.equal(
      (
        await project(
          workflow("- { id: each, kind: Map, map: { steps: [{ id: inner, agent: {} }] } }") + tests,
        ).cli("test", "--json")
      ).json.passed,
      1,
    );
  });
});
