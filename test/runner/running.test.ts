import assert from "node:assert/strict";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, pathOf, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const run = (steps, input, rest, options) => project(workflow(steps, rest)).run(input, options);
const FAILS = 'kind: Template, template: "{{ input.missing }}"';

describe("routes", () => {
  it("runs on to the next step, and ends after the last", async () => {
    const result = await run(
      `
      - { id: a, kind: Template, template: "a{{ previous }}" }
      - { id: b, kind: Template, template: "b{{ previous }}" }`,
      "!",
    );
    assert.deepEqual([result.status, result.output, pathOf(result)], ["completed", "ba!", "a b"]);
  });

  const DIAMOND = `
    - { id: choose, kind: Router, when: "contains: long", routes: { true: detour, false: meet } }
    - { id: detour, kind: Template, template: detour, routes: { default: meet } }
    - { id: meet, kind: Template, template: "met {{ previous }}" }`;

  it("meets once in a diamond where one arm goes straight to the meeting", async () => {
    assert.equal((await run(DIAMOND, "LONG way")).output, "met detour");
    const straight = await run(DIAMOND, "short");
    assert.equal(straight.output, "met short");
    assert.deepEqual(straight.steps.at(-1), { id: "detour", status: "skipped", signal: null });
  });

  it("joins the values of several branches in file order, and keeps an empty one", async () => {
    const result = await run(
      `
      - { id: b, kind: Template, template: { n: 1 }, routes: { default: [text, all] } }
      - { id: a, kind: Template, template: [], routes: { default: [text, all] } }
      - { id: text, kind: Template, template: "{{ previous }}", routes: { default: out } }
      - { id: all, kind: Join, join: { require: all }, routes: { default: out } }
      - { id: out, kind: Response, response: ["{{ steps.text }}", "{{ steps.all }}"] }`,
      "",
      "start: [a, b]",
    );
    assert.deepEqual(result.output, ['{"n":1}\n\n[]', { b: { n: 1 }, a: [] }]);
  });

  it("does not make a quick branch wait for a slow one", async () => {
    const released = Promise.withResolvers();
    const server = await kept(
      startServer(async ({ url }) => {
        if (url === "/slow") await released.promise;
        if (url === "/second") released.resolve();
        return { body: url };
      }),
    );
    const result = await run(
      `
      - { id: slow, kind: APICall, http: { url: "${server.url}/slow" }, routes: { default: END } }
      - { id: first, kind: APICall, http: { url: "${server.url}/first" } }
      - { id: second, kind: APICall, http: { url: "${server.url}/second" } }`,
      "",
      "start: [slow, first]",
    );
    assert.equal(result.output, "/slow\n\n/second");
  });

  it("goes round a loop with each round's values, until max_visits", async () => {
    const steps = `
      - id: count
        kind: Template
        template: "{{ steps.count | default: 0 | plus: 1 }}"
        max_visits: 3
        routes: { default: enough, exhausted: tired }
      - { id: enough, kind: Router, when: "steps.count >= goal", routes: { true: END, false: count } }
      - { id: tired, kind: Response, response: "stopped at {{ previous }}" }`;
    assert.equal((await run(steps, { goal: 2 })).output, 2);
    const tired = await run(steps, { goal: 9 });
    assert.equal(tired.output, "stopped at 3");
    assert.match(pathOf(tired), /enough:false count:exhausted tired$/);
  });

  it("lets a Router that ends a path count only when it is alone", async () => {
    const steps = `
      - { id: gate, kind: Router, when: true, routes: { true: END, false: END } }
      - { id: text, kind: Template, template: text }`;
    assert.equal((await run(steps, "in", "start: [gate, text]")).output, "text");
    assert.equal((await run(steps, "in", "start: gate")).output, "in");
  });

  it("takes the first case that holds, a value's own route, then default", async () => {
    const steps = `
      - id: size
        kind: Router
        cases: [{ when: n > 100, then: big }, { when: n > 10, then: medium }]
        routes: { big: END, medium: END, default: tier }
      - { id: tier, kind: Router, match: { field: n }, routes: { 1: END, 2: END } }`;
    assert.equal(pathOf(await run(steps, { n: "500" })), "size:big");
    assert.equal(pathOf(await run(steps, { n: 2 })), "size tier:2");
    assert.match((await run(steps, { n: 3 })).error.message, /"3" has no route.*"1", "2"/);
  });

  it("runs only what leads to --until", async () => {
    const result = await run(
      `
      - { id: a, kind: Template, template: a, routes: { default: [b, other] } }
      - { id: other, ${FAILS}, routes: { default: END } }
      - { id: b, kind: Template, template: "{{ previous }}b" }
      - { id: c, ${FAILS} }`,
      {},
      "",
      { until: "b" },
    );
    assert.deepEqual([result.status, result.output, pathOf(result)], ["completed", "ab", "a b"]);
  });
});

describe("names", () => {
  it("never lets the input shadow a built-in name", async () => {
    const result = await run(
      '- { id: a, kind: Response, response: "{{ user.id }} {{ input.user }} {{ previous.x }}" }',
      { user: "forged", previous: "forged", x: 1 },
    );
    assert.equal(result.output, "tester forged 1");
  });

  it("fails on an unset name, at the step's line", async () => {
    const { error } = await run(
      '- { id: a, kind: Template, template: x }\n- { id: b, kind: Template, template: "{{ topic }}" }',
      {},
    );
    assert.deepEqual(
      { ...error, message: "" },
      { code: "node_error", message: "", step: "b", file: "main.agent.yaml", line: 7 },
    );
    assert.match(error.message, /"topic" is not set/);
  });

  it("checks the input against its schema, after filling in defaults", async () => {
    const rest =
      "input: { type: object, required: [id], properties: { id: { type: string, pattern: '^(a+)+$' }, size: { default: 5 } } }";
    const steps = '- { id: a, kind: Response, response: "{{ size }}" }';
    assert.equal((await run(steps, { id: "aa" }, rest)).output, 5);
    // A backtracking engine would never finish this one.
    const refused = await run(steps, { id: `${"a".repeat(5000)}!` }, rest);
    assert.deepEqual([refused.error.code, pathOf(refused)], ["invalid_input", ""]);
    assert.match(refused.error.message, /In "id"/);
    assert.match((await run(steps, "text", rest)).error.message, /--input-json/);
  });

  it("keeps a session's history, and only that session's", async () => {
    const chat = project(
      workflow(
        "- { id: a, kind: Response, response: \"{{ history | map: 'content' | join: ',' }}>{{ input }}\" }",
      ),
    );
    await chat.run("one", { session: "s" });
    await chat.run("other", { session: "t" });
    assert.equal((await chat.run("two", { session: "s" })).output, "one,>one>two");
    assert.equal((await chat.run("alone")).output, ">alone");
  });
});

describe("failures", () => {
  it("takes the error route with `error` set, and hands on what the step was given", async () => {
    const result = await run(
      `
      - { id: a, ${FAILS}, routes: { default: END, error: b } }
      - { id: b, kind: Response, response: "{{ error.step }} {{ error.code }} {{ previous }}" }`,
      { n: 1 },
    );
    assert.deepEqual(
      [result.status, result.output, pathOf(result)],
      ["completed", 'a node_error {"n":1}', "a!:error b"],
    );
  });

  const JOINED = (require) => `
    - { id: good, kind: Template, template: fine, routes: { default: join } }
    - { id: bad, ${FAILS}, routes: { default: join, error: join } }
    - { id: gate, kind: Router, when: false, routes: { true: never, false: END } }
    - { id: never, kind: Template, template: never, routes: { default: join } }
    - { id: join, kind: Join, join: { require: ${require} } }`;

  it("gives a Join the failed branch and leaves out the skipped one; `all` names both", async () => {
    const { output } = await run(JOINED("any"), {}, "start: [good, bad, gate]");
    assert.deepEqual(
      [Object.keys(output), output.good, output.bad.error.code],
      [["good", "bad"], "fine", "node_error"],
    );
    assert.match(
      (await run(JOINED("all"), {}, "start: [good, bad, gate]")).error.message,
      /"bad" failed .* and "never" did not arrive/,
    );
  });

  it("cancels the other branches, runs on_error, and still fails", async () => {
    const server = await kept(
      startServer(async ({ url }) =>
        url === "/hang" ? undefined : server.request(2).then(() => ({ status: 400, body: "no" })),
      ),
    );
    const result = await run(
      `
      - { id: hang, kind: APICall, http: { url: "${server.url}/hang" } }
      - { id: after, kind: Template, template: x, routes: { default: END } }
      - { id: bad, kind: APICall, http: { url: "${server.url}/bad" }, routes: { default: END } }
      - { id: tell, kind: Response, response: "{{ error.step }} broke" }`,
      "",
      "start: [hang, bad]\non_error: tell",
    );
    assert.deepEqual(
      [result.status, result.error.step, result.output, pathOf(result)],
      ["failed", "bad", "bad broke", "hang! bad! tell"],
    );
    await Promise.all(server.requests.map(({ closed }) => closed));
  });

  it("fails the run with a Response's own words", async () => {
    const result = await run("- { id: a, kind: Response, response: Not allowed, status: failed }");
    assert.deepEqual(
      [result.status, result.output, result.error.message],
      ["failed", "Not allowed", "Not allowed"],
    );
  });
});

describe("limits", () => {
  const SPIN = "- { id: spin, kind: Router, when: true, routes: { true: spin, false: END, error: END } }";

  it("stops a loop at 1,000 steps, past any route", async () => {
    const result = await run(SPIN);
    assert.deepEqual([result.error.code, result.steps.length], ["budget_exceeded", 1000]);
  });

  it("stops a run that never waits at its timeout", async () => {
    const result = await run(SPIN, "", "limits: { max_steps: 1000000000, timeout_seconds: 0.05 }");
    assert.deepEqual([result.status, result.error.code], ["failed", "timeout"]);
  });

  for (const [limit, calls] of [
    ["max_tokens: 20", 2],
    ["max_cost: 0.05", 3],
  ]) {
    it(`stops at ${limit}`, async () => {
      const model = await kept(startModelServer(() => "again"));
      const steps = "- { id: ask, agent: {}, routes: { default: ask, error: END } }";
      const result = await project(
        workflow(steps, `limits: { ${limit} }`) + modelAt(model, "price: { input: 1000, output: 2000 }"),
      ).run("");
      assert.deepEqual(
        [result.error.code, model.requests.length, result.usage.total_tokens],
        ["budget_exceeded", calls, calls * 15],
      );
    });
  }

  it("runs a chain of 10,000 steps", async () => {
    const steps = Array.from(
      { length: 10_000 },
      (_, index) => `- { id: s${index}, kind: Template, template: "{{ previous | plus: 1 }}" }`,
    );
    assert.equal((await run(steps.join("\n"), 0, "limits: { max_steps: 10000 }")).output, 10_000);
  });
});

describe("a snapshot", () => {
  it("is refused only for errors in what the workflow uses", async () => {
    const broken = document("AgentModel", "broken", "provider: nobody");
    const files = (model) => ({
      "main.agent.yaml": workflow(`- { id: a, agent: { model: ${model}, prompt: "{{ input }}" } }`),
      "models.yaml": broken,
    });
    assert.equal((await project(files("default")).run("hi")).output, "hi");
    await assert.rejects(
      project(files("broken")).run("hi"),
      /models\.yaml:5:13: error: "provider" cannot be "nobody"/,
    );
  });

  it("never lets the mock stand in for a default model that is broken or disabled", async () => {
    const main = workflow("- { id: a, agent: {} }");
    const model = "kind: AgentModel\nmetadata: { name: default }\nspec: { provider: openai, model: m }\n";
    for (const text of [
      `${model}enabled: false\n`,
      model.replace("{ name", "{ nam"),
      model.replace("default }", "default"),
    ]) {
      await assert.rejects(project({ "main.agent.yaml": main, "model.yaml": text }).run(""), /error/);
    }
  });
});
