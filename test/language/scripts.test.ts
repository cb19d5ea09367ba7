import assert from "node:assert/strict";
import { checkFile } from "../../language/project/check.ts";
import { Project } from "../../language/project/project.ts";
import { argumentsRead } from "../../language/scripts/mentions.ts";
import { document, workflow } from "../support/project.ts";

/** Each problem's code, and the text that it marks. */
function problemsIn(text) {
  const project = new Project("/project", {});
  const file = project.set("/project/main.agent.yaml", text);
  return checkFile(file, project).map(({ code, start, end }) => `${code} ${text.slice(start, end)}`);
}

const steps = (...list) => workflow(list.map((step, index) => `- { id: s${index}, ${step} }`).join("\n"));
const script = (settings, more = "") =>
  `kind: Functional, script: { language: javascript, ${settings} }, ${more}`;
const reading = (path) => `kind: Template, template: "{{ ${path} }}"`;
const ROWS = "kind: Faker, faker: { count: 2, fields: { who: name } }";
const search = (spec) => document("Connection", "web", `{ type: search, ${spec} }`);

describe("checks of scripts and data steps", () => {
  for (const [title, text, ...problems] of [
    ["a script without code", steps(script("timeout: 1")), "missing-key script"],
    ["code and a file", steps(script("code: x, file: a.js")), "invalid-value file"],
    ["packages for JavaScript", steps(script("code: x, requirements: [a]")), "unknown-key requirements"],
    [
      "an option of pip",
      steps("kind: Functional, script: { language: python, code: x, requirements: [--pre] }"),
      "invalid-value --pre",
    ],
    [
      "a route for a script that never signals",
      steps(script("code: x", "routes: { big: END }")),
      "impossible-signal big",
    ],
    [
      "a signal with only an error route",
      steps(script("code: signal(1)", "routes: { error: END }")),
      "unrouted-signal routes",
    ],
    ["a file with routes of its own", steps(script("file: a.js", "routes: { big: END }"))],
    ["a step that does not exist", steps(ROWS, script("code: return steps.nope")), "unknown-step nope"],
    ["a result that comes later", steps(script("code: return steps.s1"), ROWS), "name-not-visible s1"],
    ["a variable named steps", steps(script('code: "const steps = []; return steps.length"'))],
    [
      "a signal in a Validator",
      steps(
        "kind: Validator, validate: { script: { language: python, code: signal(1) } }, routes: { pass: END, fail: END }",
      ),
      "impossible-signal code",
    ],
    [
      "a file as a tool without parameters",
      steps(
        "kind: AutonomousAgent, agent: { steering: s, tools: [{ ref: s1, description: d }] }",
        script("file: a.js"),
      ),
      "missing-key s1",
    ],
    [
      "a file as a tool that has none",
      steps(
        "kind: AutonomousAgent, agent: { steering: s, tools: [{ ref: s1, description: d, parameters: {} }] }",
        script("file: a.js"),
      ),
    ],
    ["a malformed path", steps('kind: Extract, extract: { path: "a[" }'), "invalid-value a["],
    [
      "a path and a pattern",
      steps("kind: Extract, extract: { path: a, pattern: b }"),
      "invalid-value pattern",
    ],
    [
      "a group that the pattern lacks",
      steps('kind: Extract, extract: { pattern: "(?P<id>a)" }', reading("previous.total")),
      "unknown-field total",
    ],
    [
      "a field of a default",
      steps(
        'kind: Extract, extract: { pattern: "(?P<id>a)", default: { total: 1 } }',
        reading("previous.total"),
      ),
    ],
    [
      "a field that extracted rows lack",
      steps(ROWS, 'kind: Extract, extract: { path: "[-1]" }', reading("previous.city")),
      "unknown-field city",
    ],
    [
      "a range the wrong way round",
      steps("kind: Faker, faker: { fields: { n: { min: 2, max: 1 } } }"),
      "invalid-value 1",
    ],
    ["SearXNG without an address", search("provider: searxng"), "missing-key spec"],
    ["Tavily without a key", search("provider: tavily"), "missing-key spec"],
    ["a key that is written out", search("provider: brave, api_key: abc123"), "literal-secret abc123"],
  ])
    it(`${problems.length > 0 ? "report" : "accept"} ${title}`, () =>
      assert.deepEqual(problemsIn(text), problems));

  it("find a script's arguments, but not in its comments and texts", () => {
    const code =
      'const { a, b = 1, c: d } = args; // args.no\nreturn `args.no ${args.e}` + "args.no" + args?.["f"] + x.args.no';
    assert.deepEqual(argumentsRead({ language: "javascript", code }).sort(), ["a", "b", "c", "e", "f"]);
    assert.deepEqual(
      argumentsRead({ language: "python", code: 'return args.a // args.get("b", 1) # args.no' }),
      ["a", "b"],
    );
  });
});
