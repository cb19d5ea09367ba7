import assert from "node:assert/strict";
import { document, project, workflow } from "../support/project.ts";

const ECHO = workflow('- { id: echo, agent: { prompt: "{{ input }}" } }');
const ASK = workflow(
  '- { id: ask, kind: HumanInTheLoop, human: { message: "Send {{ input }}?" }, routes: { approved: END, rejected: "no" } }\n- { id: "no", kind: Response, response: refused }',
);
const MISSPELT = workflow("- { id: first, kind: Template, template: x, routes: { default: frist } }");

function assertRefused({ code, stdout, stderr }, words) {
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, words);
  assert.doesNotMatch(stderr, /\n\s+at /);
}

describe("agentgraph check", () => {
  it("reports each problem's place, and fails on errors alone", async () => {
    const unreachable = workflow(
      "- { id: a, kind: Response, response: x }\n- { id: b, kind: Response, response: y }",
    );
    const folder = project({
      "sub/bad.agent.yaml": MISSPELT,
      "warned.yaml": unreachable,
      "other.yaml": "apiVersion: v1\nkind: Workflow\n",
    });
    const { code, json } = await folder.cli("check", "--json");
    const message = 'No step is named "frist". Did you mean "first"?';
    assert.deepEqual(json[0], {
      file: "sub/bad.agent.yaml",
      line: 6,
      column: 68,
      severity: "error",
      code: "unknown-step",
      message,
    });
    assert.deepEqual([code, json.map(({ severity }) => severity)], [1, ["error", "warning"]]);
    const readable = await folder.cli("check", "warned.yaml");
    assert.equal(readable.code, 0);
    assert.match(readable.stdout, /^warned\.yaml:7:13: warning: .*\n0 errors and 1 warning in 1 file\.\n$/);
    const foreign = await folder.cli("check", "other.yaml");
    assert.deepEqual([foreign.code, foreign.stdout.split(".")[0]], [0, "Nothing was checked"]);
  });
});

describe("agentgraph run", () => {
  it("prints the output on stdout, and progress and the mock's label on stderr", async () => {
    const { code, stdout, stderr } = await project(ECHO).cli("run", "main.agent.yaml", "--input", "héllo 😀");
    assert.deepEqual([code, stdout], [0, "héllo 😀\n"]);
    assert.match(stderr, /✓ echo \(Agent\) .* tokens · mock model[^]*The mock model answered/);
  });

  it("prints JSON and nothing else with --json", async () => {
    const { json, stderr } = await project(ECHO).cli(
      "run",
      "main.agent.yaml",
      "--input-json",
      '{"a":1}',
      "--json",
    );
    const usage = { input_tokens: 2, output_tokens: 2, total_tokens: 4, cost: 0 };
    const steps = [{ id: "echo", status: "completed", signal: "default" }];
    assert.deepEqual(json, {
      run_id: json.run_id,
      status: "completed",
      output: '{"a":1}',
      error: null,
      steps,
      approvals: [],
      usage,
      mock: true,
    });
    assert.equal(stderr, "");
  });

  it("exits with 1 for a failed run, and says where", async () => {
    const { code, stdout, stderr } = await project(
      workflow('- { id: a, kind: Response, response: "{{ topic }}" }'),
    ).cli("run", "main.agent.yaml");
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /main\.agent\.yaml:6: "topic" is not set/);
  });

  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join(
    "\n",
  );
  for (const [title, text, args, words] of [
    ["a file with errors", MISSPELT, [], /^main\.agent\.yaml:6:68: error: No step/],
    ["a file over 10 MB", `${ECHO}#${"x".repeat(11 << 20)}`, [], /larger than 10 MB/],
    ["an alias bomb", `${ECHO}a0: &a0 x\n${bomb}`, [], /aliases stand for/],
    ["a file that is not UTF-8", Buffer.from(`\uFEFF${ECHO}`, "utf16le"), [], /not UTF-8/],
    ["several workflows", ECHO + ECHO.replace("main", "other"), [], /"main", "other".*--workflow/],
    ["a disabled workflow", `${ECHO}enabled: false\n`, [], /:7: "main" has "enabled: false"/],
    ["input that is not JSON", ECHO, ["--input-json", "{a}"], /not JSON/],
    ["two inputs", ECHO, ["--input", "a", "--input-json", "1"], /cannot be used with/],
    ["an unknown --until", ECHO, ["--until", "ecoh"], /Did you mean "echo"/],
    ["an unknown option", ECHO, ["--inptu", "a"], /--input/],
  ]) {
    it(`refuses ${title} with exit code 2`, async () =>
      assertRefused(
        await project({ "main.agent.yaml": text }).cli("run", "main.agent.yaml", ...args),
        words,
      ));
  }

  it("refuses a missing file and an unknown run", async () => {
    assertRefused(await project({}).cli("run", "none.agent.yaml"), /none\.agent\.yaml does not exist/);
    assertRefused(await project({}).cli("trace", "nothing"), /No run or approval "nothing"/);
  });
});

describe("a waiting run", () => {
  it("exits with 3, and is found, decided and traced from the folder above its project", async () => {
    const folder = project({ "bot/agentgraph.yaml": "", "bot/ask.agent.yaml": ASK });
    const waiting = await folder.cli("run", "bot/ask.agent.yaml", "--input", "it");
    assert.equal(waiting.code, 3);
    const [, id] = /^"ask" asks: Send it\?\n {2}agentgraph approve (\w+)/.exec(waiting.stdout);
    const [{ run_id, status }] = (await folder.cli("runs", "--json")).json;
    assert.equal(status, "waiting");
    assert.equal((await folder.cli("resume", run_id)).code, 3);

    assertRefused(
      await folder.cli("approve", run_id),
      new RegExp(`is a run. Give the id of its approval: "${id}"`),
    );

    const rejected = await folder.cli("reject", id);
    assert.deepEqual([rejected.code, rejected.stdout], [0, "refused\n"]);
    assert.match(
      (await folder.cli("trace", run_id)).stdout,
      /✓ ask \(HumanInTheLoop\) {2}completed → rejected.*\n {4}in: {2}"it"/,
    );
    assert.equal((await folder.cli("trace", run_id, "--json")).json.at(-1).type, "run.finished");
  });
});

describe("agentgraph test", () => {
  const suite = (cases, more = "") =>
    document(
      "Tests",
      "suite",
      `workflow: main\n${more}cases:\n${cases.map((one, index) => `  - { id: c${index}, ${one} }`).join("\n")}`,
    );
  const BRANCHES = workflow(`
    - { id: pick, kind: Router, when: "contains: hello", routes: { true: greet, false: other } }
    - { id: greet, kind: Response, response: { text: 'Say "Hello"', n: 2 } }
    - { id: other, kind: Response, response: other }`);

  it("lets every assertion pass, and fail at its own line", async () => {
    const pairs = {
      contains: [`['say "hello"', 2]`, "bye"],
      not_contains: ["bye", "HELLO"],
      equals: [`{ n: 2, text: 'say "hello"' }`, "{ n: 2 }"],
      matches: ["'^\\{.text.:.say'", "^say"],
      when: ["output.n == 2 and steps.pick == 'true'", "output.n > 2"],
      must_call: ["[pick, greet]", "other"],
      must_not_call: ["other", "greet"],
      status: ["completed", "failed"],
      max_latency_ms: ["50000", "0.000001"],
    };
    const cases = Object.entries(pairs).flatMap(([key, values]) =>
      values.map((value) => `input: hello, expected: { ${key}: ${value} }`),
    );
    const { code, json } = await project({ "main.agent.yaml": BRANCHES, "t.yaml": suite(cases) }).cli(
      "test",
      "--json",
    );
    assert.deepEqual([code, json.passed, json.failed, json.gate_passed], [1, 9, 9, false]);
    const expected = Object.keys(pairs).flatMap((key, index) => [[], [[key, "t.yaml", 8 + index * 2]]]);
    assert.deepEqual(
      json.cases.map(({ failures }) => failures.map(({ assertion, file, line }) => [assertion, file, line])),
      expected,
    );
  });

  it("shows expected against actual, and passes a gate that allows for it", async () => {
    const cases = ["input: x, expected: { equals: other }", "input: x, expected: { equals: another }"];
    const { code, stdout } = await project(BRANCHES + suite(cases, "gate: 0.5\n")).cli("test");
    assert.equal(code, 0);
    assert.match(
      stdout,
      /main\.agent\.yaml:17:\d+: c1: .*\n {2}expected: another\n {2}actual: {3}other\n[^]*1 passed and 1 failed\. The gate is passed/,
    );
  });

  it("gives a list of mocks one visit each", async () => {
    const loop = workflow(
      '- { id: try, agent: {}, routes: { default: done, timeout: try } }\n- { id: done, kind: Router, when: "equals: b", routes: { true: END, false: try } }',
    );
    const { json } = await project(
      loop +
        suite([
          "mocks: { try: [{ error: timeout }, { result: a }, { result: b }] }, expected: { equals: b }",
        ]),
    ).cli("test", "--json");
    assert.equal(json.passed, 1);
  });

  it("fails a case that waits or writes unmocked, even if it only expects an absence", async () => {
    const write = workflow(
      "- { id: post, kind: APICall, http: { url: 'http://127.0.0.1:9/', method: POST } }",
    );
    for (const [text, words] of [
      [ASK, /asks a person: mock it/],
      [write, /side_effects_not_approved/],
    ]) {
      const { code, json } = await project(text + suite(["expected: { not_contains: x }"])).cli(
        "test",
        "--json",
      );
      assert.equal(code, 1);
      assert.match(json.cases[0].failures[0].message, words);
    }
  });

  it("runs the tests of a workflow whose file is named", async () => {
    const folder = project({
      "main.agent.yaml": ECHO,
      "t.yaml": suite(["input: a, expected: { equals: a }"]),
    });
    assert.equal((await folder.cli("test", "main.agent.yaml", "--json")).json.passed, 1);
  });

  it("exits with 2 when there are none, or some cannot start, and runs the others", async () => {
    assertRefused(await project(ECHO).cli("test"), /No tests were found/);
    const folder = project({
      "main.agent.yaml": ECHO + suite(["input: a, expected: { equals: a }"]),
      "t.yaml": suite(["input: a"]),
    });
    const { code, json, stderr } = await folder.cli("test", "--json");
    assert.deepEqual([code, json.passed, json.gate_passed], [2, 1, false]);
    assert.match(stderr, /t\.yaml:7:\d+: error: This case expects nothing/);
  });

  it("names the cause when the workflow is too broken to tell its name", async () => {
    const text = ECHO.replace("Workflow", "workflow") + suite(["input: a, expected: { equals: a }"]);
    assertRefused(await project(text).cli("test"), /main\.agent\.yaml:2:7: error: .*"Workflow"/);
  });
});
