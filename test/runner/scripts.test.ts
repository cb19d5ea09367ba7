import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import JSZip from "jszip";
import { namesFor } from "../../runner/scripts/names.ts";
import { runInThread } from "../../runner/scripts/threads.ts";
import { eventually } from "../support/eventually.ts";
import { document, pathOf, project, workflow } from "../support/project.ts";
import { stepRunner } from "../support/steps.ts";
import { assertEnds } from "../support/wrapper.ts";

const indent = (code) => code.replaceAll("\n", "\n      ");
const step = (id, language, code, { more = "", routes } = {}) =>
  `- id: ${id}\n  kind: Functional\n${routes ? `  routes: ${routes}\n` : ""}  script:\n    language: ${language}\n${more && `    ${more}\n`}    code: |\n      ${indent(code)}\n`;
const app = (language, code, more) => project(workflow(step("it", language, code, { more })));
const run = (language, code, input = "", more) => app(language, code, more).run(input);
const logOf = ({ events }) => events.flatMap(({ note }) => note ?? []).join("\n");

/** The failure, with the text of the line that it points to. */
async function failureOf(language, code, more) {
  const folder = app(language, code, more);
  const { error } = await folder.run("");
  const text = readFileSync(join(folder.root, error.file), "utf8").split("\n")[error.line - 1].trim();
  return { ...error, text, log: logOf(folder) };
}

describe("a JavaScript step", () => {
  it("sees the input, its fields, results and written names, and may await", async () => {
    const steps = `- { id: first-one, kind: Template, template: { n: 2 }, output_key: kept }\n${step(
      "it",
      "javascript",
      'const total = await Promise.resolve(input.total + 1);\nreturn [total, `${city}!`, steps["first-one"].n, kept, previous, user.id, { ...steps }];',
    )}`;
    const { output } = await project(workflow(steps)).run({
      total: 1,
      city: "Tromsø 😀\0",
      JSON: 0,
      Promise: 0,
    });
    assert.deepEqual(output, [2, "Tromsø 😀\0!", 2, { n: 2 }, { n: 2 }, "tester", { "first-one": { n: 2 } }]);
  });

  it("sees the session's history, from a file too", async () => {
    const folder = project({
      "main.agent.yaml": workflow(
        "- { id: it, kind: Functional, script: { language: javascript, file: it.js } }",
      ),
      "it.js": "return history.map(({ content }) => content)",
    });
    await folder.run("first", { session: "chat" });
    assert.deepEqual((await folder.run("second", { session: "chat" })).output, ["first", "[]"]);
  });

  it("is given only what it mentions", () => {
    const names = { get: (name) => ({ steps: "all", previous: 1, other: 2 })[name], step: (id) => id };
    const given = (code) => JSON.parse(JSON.stringify(namesFor(code, names)));
    assert.deepEqual(given('return steps.a.other + steps?.["b-c"] + previous'), {
      steps: { a: "a", "b-c": "b-c" },
      previous: 1,
    });
    for (const code of ["steps[key]", "Object.keys(steps)", "steps.items()", 'steps["a" + key]'])
      assert.deepEqual(given(code), { steps: "all" });
  });

  it("has no host, and nothing that another script left", async () => {
    const steps =
      step("a", "javascript", "globalThis.left = 1; Array.prototype.left = 1") +
      step(
        "b",
        "javascript",
        "return [typeof left, typeof [].left, typeof process, typeof require, typeof fetch]",
      );
    assert.deepEqual((await project(workflow(steps)).run("")).output, Array(5).fill("undefined"));
    assert.match((await failureOf("javascript", 'await import("node:fs")')).message, /could not load module/);
  });

  it("draws other random numbers for each item", async () => {
    const inner =
      '{ id: draw, kind: Functional, script: { language: javascript, code: "return Math.random()" } }';
    const { output } = await project(
      workflow(`- { id: each, kind: Map, map: { concurrency: 50, steps: [${inner}] } }`),
    ).run(Array(50).fill(0));
    assert.equal(new Set(output).size, 50);
  });

  it("routes by its signal, else by default", async () => {
    const folder = project(
      workflow(
        step("it", "javascript", "if (input) signal(input)", { routes: "{ big: END, default: END }" }),
      ),
    );
    const paths = [];
    for (const input of ["big", "other", ""]) paths.push(pathOf(await folder.run(input)));
    assert.deepEqual(paths, ["it:big", "it", "it"]);
  });

  it("runs on with only an error route, if it never signals", async () => {
    const code = '// No signal() here.\nif (input === "signal(x)") throw new Error("no");\nreturn 1';
    const folder = project(
      workflow(
        `${step("it", "javascript", code, { routes: "{ error: END }" })}- { id: next, kind: Template, template: x }`,
      ),
    );
    assert.equal(pathOf(await folder.run("")), "it next");
    assert.equal(pathOf(await folder.run("signal(x)")), "it!:error");
  });

  for (const [language, line, message] of [
    ["javascript", "return a.b.c;", /^TypeError: cannot read property 'c'/],
    ["javascript", "return a b;", /^SyntaxError/],
    ["javascript", 'JSON.parse("{");', /^SyntaxError/],
    ["javascript", "const f = () => 1 + f(); f();", /stack overflow/],
    ["typescript", 'import fs from "node:fs";', /cannot import or export/],
    ["typescript", "const b: number = ;", /^SyntaxError: Unexpected token$/],
    ["typescript", 'throw new RangeError("far" as string);', /^RangeError: far$/],
  ]) {
    it(`points to the line of ${line}`, async () => {
      const types = language === "typescript" ? "interface A {\n  b: 1;\n}\n" : "";
      const failure = await failureOf(
        language,
        `${types}const a = {};\n\nconsole.log("before", a);\n${line}\nreturn 1;`,
      );
      assert.match(failure.message, message);
      assert.equal(failure.text, line);
      assert.equal(failure.log, /a b|= ;|import/.test(line) ? "" : "before {}");
    });
  }

  it("runs TypeScript from a file, and points into that file", async () => {
    const folder = project({
      "main.agent.yaml": workflow(
        "- { id: it, kind: Functional, script: { language: typescript, file: ./code/it.ts } }",
      ),
      "code/it.ts":
        "enum Size { Small = 3 }\r\nconst n: number = input.n.valueOf();\r\nreturn n * Size.Small;\r\n",
    });
    assert.equal((await folder.run({ n: 2 })).output, 6);
    const { error } = await folder.run({});
    assert.deepEqual([error.file, error.line], ["code/it.ts", 2]);
  });

  for (const [code, message] of [
    ["return { total: 0 / 0 }", /not JSON: "total" is NaN/],
    ["return new Map()", /not JSON: it is of type Map/],
    ["return [() => 1]", /not JSON: "0" is of type Function/],
    ["return { id: 1n }", /not JSON: "id" is of type BigInt/],
    ["const a = {}; a.a = a; return a", /not JSON: circular/],
    ["await new Promise(() => {})", /never settles/],
    ['throw "plain"', /threw "plain"/],
  ])
    it(`fails on ${code}`, async () => assert.match((await failureOf("javascript", code)).message, message));

  it("gives dates as text, and nothing as null", async () => {
    assert.deepEqual((await run("javascript", "return { at: new Date(0), no: undefined }")).output, {
      at: "1970-01-01T00:00:00.000Z",
    });
    assert.deepEqual(await run("javascript", "return").then(({ status, output }) => [status, output]), [
      "completed",
      null,
    ]);
  });

  it("is stopped at its time limit, which it cannot catch", async () => {
    const loop = "try { for (;;) {} } catch { return 1; }";
    const { code, text, log } = await failureOf(
      "javascript",
      `console.log("begun");\n${loop}`,
      "timeout: 0.3",
    );
    assert.deepEqual([code, log], ["timeout", "begun"]);
    assert.ok([loop, 'console.log("begun");'].includes(text));
  });

  it("is stopped even inside a built-in that never yields", async () =>
    assert.equal(
      (await failureOf("javascript", "return Array(4e9).indexOf(1)", "timeout: 0.1")).code,
      "timeout",
    ));

  for (const item of ["{ n: 1 }", "new Uint8Array(1e6)"]) {
    it(`is stopped at its memory limit when it keeps ${item}, and the next one runs`, async () => {
      const { message } = await failureOf(
        "javascript",
        `const all = [];\nfor (;;) all.push(${item});`,
        "memory_mb: 32",
      );
      assert.match(message, /more than 32 MB/);
      assert.equal((await run("javascript", "return new Uint8Array(5e7).length")).output, 5e7);
    });
  }

  it("gives up its thread when it is cancelled", async () => {
    const job = (code) => ({
      code,
      names: "{}",
      timeoutSeconds: 600,
      isTypeScript: false,
      memoryMegabytes: 32,
    });
    const cancel = new AbortController();
    const quick = runInThread(job("return 1"), cancel.signal);
    const endless = Array.from({ length: 10 }, () => runInThread(job("for (;;) {}"), cancel.signal));
    await quick;
    cancel.abort();
    await Promise.all(endless.map((one) => assert.rejects(one, { name: "AbortError" })));
    assert.equal((await runInThread(job("return 2"), new AbortController().signal)).ending.json, "2");
  });

  it("runs from the command line, with its log in the trace", async () => {
    const folder = app("typescript", 'console.log("one\\ntwo");\nreturn 1 as number');
    const { json } = await folder.cli("run", "main.agent.yaml", "--input", "x", "--json");
    assert.equal(json.output, 1);
    assert.match((await folder.cli("trace", json.run_id)).stdout, /^ {2}it: one\n {2}it: two$/m);
  });

  it("is a tool, whose parameters are the arguments that it reads", async () => {
    const agent =
      "- { id: agent, kind: AutonomousAgent, agent: { steering: Add, tools: [{ ref: add, description: Adds, writes_context: true }] } }\n";
    const tests = document(
      "Tests",
      "main",
      "workflow: main\ncases:\n  - id: adds\n    input: x\n    mocks: { agent: { turns: [{ call: add, args: { a: 1, b: 2, c: 3 } }, { result: done }] } }\n    expected: { when: steps.add.sum == 3 and steps.add.count == 2 }",
    );
    const code = "const { b } = args;\nreturn { sum: args.a + b, count: Object.keys(args).length }";
    const { json } = await project(workflow(agent + step("add", "javascript", code)) + tests).cli(
      "test",
      "--json",
    );
    assert.deepEqual(
      json.cases.map(({ status, failures }) => [status, failures]),
      [["passed", []]],
    );
  });
});

describe("a Validator's script", () => {
  const validate = (code, input, more = "") =>
    project(
      workflow(
        `- { id: it, kind: Validator, validate: { ${more} script: { language: javascript, code: '${code}' } }, routes: { pass: END, fail: why } }\n- { id: why, kind: Response, response: "{{ steps.it.reasons }}" }`,
      ),
    ).run(input);

  it("passes the value on, or fails it with a reason", async () => {
    const code = "return previous < 5 || { pass: false, reason: `${previous} is too many` }";
    assert.equal((await validate(code, 3)).output, 3);
    assert.deepEqual((await validate(code, 7)).output, ["7 is too many"]);
  });

  it("must give a verdict", async () =>
    assert.match((await validate('return "false"', 1)).error.message, /must return true, false or/));

  it("is not run on what has failed already", async () =>
    assert.equal(pathOf(await validate("throw 1", 1, "schema: { type: array },")), "it:fail why"));
});

describe("a Python step", () => {
  before(function () {
    if (!process.env.CI && spawnSync("python3", ["-c", "import ensurepip"]).status !== 0) this.skip();
  });

  it("sees the names, signals, and prints to the trace", async () => {
    const code = [
      "import os, subprocess, sys",
      'print("é 😀", flush=True)',
      'subprocess.run([sys.executable, "-c", "print(1)"])',
      "total = total + 1",
      "signal(total > 1)",
      'text = """a\nb"""',
      'return [total, input.order.id, f"{city}", len(text), 2**70, os.environ.get("SECRET"), sys.flags.isolated]',
    ].join("\n");
    const folder = project(workflow(step("it", "python", code, { routes: "{ true: END, false: END }" })), {
      SECRET: "x",
    });
    const result = await folder.run({ total: 1, order: { id: 7 }, city: "Tromsø", len: 0 });
    assert.deepEqual(result.output, [2, 7, "Tromsø", 3, "1180591620717411303424", null, 1]);
    assert.deepEqual([pathOf(result), logOf(folder)], ["it:true", "é 😀\n1"]);
  });

  for (const [line, message] of [
    ["return a b", /^SyntaxError/],
    ['json.loads("{")', /^JSONDecodeError/],
    ["raise SystemExit(0)", /end the script with return/],
  ]) {
    it(`points to the line of ${line}`, async () => {
      const failure = await failureOf("python", `import json\n\n${line}\nreturn 1`);
      assert.match(failure.message, message);
      assert.equal(failure.text, line);
    });
  }

  for (const [code, message] of [
    ["return {1, 2}", /not JSON: it holds a value of type set/],
    ['return float("nan")', /not JSON/],
    ["import os; os._exit(3)", /ended with exit code 3/],
  ])
    it(`fails on ${code}`, async () => assert.match((await failureOf("python", code)).message, message));

  it("is stopped at its time limit", async () =>
    assert.equal((await failureOf("python", "while True: pass", "timeout: 0.2")).code, "timeout"));

  it("ends when the run is cancelled", async () => {
    const folder = app(
      "python",
      'import os, time\nwith open("draft", "w") as f: f.write(str(os.getpid()))\nos.rename("draft", "pid")\ntime.sleep(600)',
    );
    const { child, done } = folder.start(["run", "main.agent.yaml", "--input", "x", "--json"]);
    const pid = await eventually(() => Number(readFileSync(join(folder.root, "pid"), "utf8")));
    child.kill("SIGINT");
    assert.equal((await done).json.status, "cancelled");
    await assertEnds(pid);
  });

  it("keeps its process for the next item, but not its names, signal, folder or printing", async () => {
    const code = [
      "import os, sys",
      'seen = [os.getpid(), "kept" in globals(), os.path.exists("main.agent.yaml"), sys.stdin.read()]',
      'globals()["kept"] = True',
      'os.chdir("..")',
      'print("item", item)',
      'if item == 1: signal("first")',
      "if item == 3: os._exit(1)",
      "return seen",
    ].join("\n");
    const python = (id, text) => ({ id, kind: "Functional", script: { language: "python", code: text } });
    const steps = [{ ...python("it", code), routes: { first: "END", default: "END" } }];
    const folder = stepRunner();
    const result = await folder.run([
      { kind: "Map", map: { over: [1, 2, 3, 4], concurrency: 1, on_error: "collect", steps } },
      python("other", "import os\nreturn [os.getpid(), previous]"),
    ]);
    const [other, items] = result.output;
    const [[pid], second, , [next]] = items.map((item) => item.result);
    assert.deepEqual([second, new Set([pid, next, other]).size], [[pid, false, true, ""], 3]);
    assert.equal(pathOf(result), "s0 it:first it it! it other");
    assert.deepEqual(
      folder.events.flatMap(({ note }) => note ?? []),
      ["item 1", "item 2", "item 3", "item 4"],
    );
    for (const ended of [next, other]) await assertEnds(ended);
  });

  for (const [habit, lines] of Object.entries({
    "wraps its output": ["sys.stdout = io.TextIOWrapper(sys.stdout.buffer)"],
    "reopens its output": ['sys.stdout = open(sys.stdout.fileno(), "w")'],
    "closes its event loop": [
      "import asyncio",
      "loop = asyncio.get_event_loop()",
      "loop.run_until_complete(asyncio.sleep(0))",
      "loop.close()",
    ],
    "may open few files, and imports asyncio": [
      "import asyncio",
      "with open(os.devnull) as next_file: asyncio.numbers = [*getattr(asyncio, 'numbers', []), next_file.fileno()]",
      "assert len(set(asyncio.numbers[1:])) < 2",
    ],
    "leaves a file open": [
      "global kept",
      'kept = open("seen", "a")',
      'assert os.path.getsize("seen") == item - 1',
      'kept.write("x")',
    ],
    forks: [
      'if hasattr(os, "fork"):',
      "    if os.fork() == 0: sys.exit(7)",
      "    assert os.waitstatus_to_exitcode(os.wait()[1]) == 7",
    ],
  }))
    it(`gives each item its own result and printing, though it ${habit}`, async () => {
      const start = ["import io, os, sys, warnings", 'warnings.simplefilter("ignore")'];
      const code = [...start, ...lines, 'print("item", item)', "return item"].join("\n");
      const steps = [{ id: "it", kind: "Functional", script: { language: "python", code } }];
      const folder = stepRunner();
      const output = await folder.output({ kind: "Map", map: { over: [1, 2, 3], concurrency: 1, steps } });
      assert.deepEqual(
        [output, folder.events.flatMap(({ note }) => note ?? [])],
        [
          [1, 2, 3],
          ["item 1", "item 2", "item 3"],
        ],
      );
    });

  it("says when there is no Python", async () => {
    const { error } = await project(workflow(step("it", "python", "return 1")), {
      AGENTGRAPH_PYTHON: "./absent",
    }).run("");
    assert.match(error.message, /Could not start "\.\/absent"/);
  });

  it("keeps nothing of a failed install, and one environment of two that race", async function () {
    this.timeout(120_000);
    const main = workflow(
      step("it", "python", "import tiny\nreturn tiny.ANSWER", { more: "requirements: [tiny==1.0]" }),
    );
    const folder = project(main, { PIP_NO_INDEX: "1", PIP_FIND_LINKS: "wheels" });
    const cached = () =>
      readdirSync(join(folder.root, ".agentgraph", "python")).filter((name) => name !== ".gitignore");
    assert.match((await folder.run("")).error.message, /could not be installed.*tiny==1\.0/s);
    assert.deepEqual(cached(), []);

    const wheel = new JSZip()
      .file("tiny.py", "ANSWER = 42\n")
      .file("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
      .file("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
      .file("tiny-1.0.dist-info/RECORD", "");
    folder.write("wheels/tiny-1.0-py3-none-any.whl", await wheel.generateAsync({ type: "nodebuffer" }));
    const [here, there] = await Promise.all([
      folder.run(""),
      folder.cli("run", "main.agent.yaml", "--input", "x", "--json"),
    ]);
    assert.deepEqual([here.output, there.json.output, cached().length], [42, 42, 1]);

    folder.write("wheels/tiny-1.0-py3-none-any.whl", "no longer a wheel");
    assert.equal((await folder.run("")).output, 42);
  });
});
