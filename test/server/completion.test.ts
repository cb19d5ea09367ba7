import assert from "node:assert/strict";
import type { TextEdit } from "vscode-languageserver";
import { DOCUMENT_KINDS } from "../../language/documents/registry.ts";
import { checkFile } from "../../language/project/check.ts";
import { STEP_KINDS } from "../../language/steps/registry.ts";
import { complete } from "../../server/features/completion/complete.ts";
import { type Fixture, inEachForm } from "../language/fixture.ts";
import { textAfter } from "./edits.ts";

function itemsAt(fixture: Fixture) {
  return complete(fixture, fixture.cursor, { snippets: false, retriggers: false }).items;
}

function choose(fixture: Fixture, label: string): string {
  const item = itemsAt(fixture).find((offered) => offered.label === label);
  assert.ok(
    item,
    `"${label}" is not among: ${itemsAt(fixture)
      .map((offered) => offered.label)
      .join(" ")}`,
  );
  return textAfter(fixture.file, [item.textEdit as TextEdit]);
}

/** `labels` is the whole list in order or, with "…" in it, some that are offered and some ("-word") that are not. */
function checkOffers(source: string, labels: string): void {
  inEachForm(source, (fixture) => {
    const offered = itemsAt(fixture).map(({ label }) => label);
    if (!labels.includes("…")) return assert.equal(offered.join(" "), labels);
    for (const label of labels.split(" ").filter((word) => word !== "…"))
      assert.equal(
        offered.includes(label.replace(/^-/, "")),
        !label.startsWith("-"),
        `${label} in: ${offered.join(" ")}`,
      );
  });
}

/** Choosing the label turns `typed`, which holds the cursor, into `result`. */
function checkChoice(source: string, label: string, typed: string, result: string): void {
  inEachForm(source, (fixture) =>
    assert.equal(
      choose(fixture, label),
      fixture.textsOf(source.replace(typed, () => result))[fixture.file.path],
    ),
  );
}

const MODELS = `
      #- models.yaml
      { kind: AgentModel, metadata: { name: fast }, spec: { provider: mock } }
      ---
      { kind: AgentModel, metadata: { name: gpt-4.1 }, spec: { provider: mock } }
      ---
      { kind: AgentModel, enabled: false, metadata: { name: old }, spec: { provider: mock } }
      ---
      { kind: Connection, metadata: { name: shop }, spec: { type: http, url: "https://shop.example" } }
      `;

describe("completion in a Faker step", () => {
  it("offers the kinds of field", () =>
    checkOffers(
      `
      kind: Workflow
      metadata: { name: flow }
      spec:
        steps:
          - id: rows
            kind: Faker
            faker:
              fields:
                contact: $0
      `,
      "email name price …",
    ));
});

describe("completing keys", () => {
  const inAgent = (line: string) => `
      - id: ask
        agent:
          prompt: Hi
          ${line}
          max_tokens: 5
      `;

  it("offers the unused keys on an empty line", () =>
    checkOffers(inAgent("$0"), "model system … -prompt -max_tokens -routes"));
  it("adds the colon", () => checkChoice(inAgent("tem$0"), "temperature", "tem$0", "temperature: "));
  it("opens a block", () => checkChoice(inAgent("out$0"), "output", "out$0", "output:\n            "));
  it("keeps a colon that is there", () =>
    checkChoice(inAgent("tem$0: 1"), "temperature", "tem$0", "temperature"));
  it("replaces the whole of a key that is retyped", () =>
    checkChoice(inAgent("te$0mp: 1"), "temperature", "te$0mp", "temperature"));
  it("works in braces", () => checkChoice(inAgent("output: { f$0 }"), "format", "f$0", "format: "));
  it("works in braces that are still open", () =>
    checkOffers(inAgent("output: { format: json, $0"), "schema map … -format"));
  it("works in a JSON Schema", () =>
    checkOffers(inAgent("output: { schema: { properties: { a: { $0 } } } }"), "type enum …"));
  it("offers a schema's fields for map", () =>
    checkOffers(inAgent("output: { schema: { properties: { a: {}, b: {} } }, map: { a: x, $0 } }"), "b"));
  it("counts merged keys as set", () =>
    checkOffers(inAgent("<<: { top_p: 1 }\n          $0"), "temperature … -top_p"));

  it("offers the step's own keys at its level, at the end of the file", () =>
    checkOffers(
      `
      - id: ask
        kind: Router
        $0`,
      "when cases routes … -agent -id",
    ));

  it("offers any kind's block until there is a kind", () =>
    checkOffers(
      `
      - id: ask
        $0
      `,
      "kind agent http …",
    ));

  it("offers the keys of spec after the steps", () =>
    checkOffers(
      `
      kind: Workflow
      spec:
        steps:
          - id: ask
        $0
      `,
      "limits start … -steps",
    ));

  it("opens a list of cases", () =>
    checkChoice(
      `
      - id: pick
        kind: Router
        ca$0
      `,
      "cases",
      "ca$0",
      "cases:\n          - ",
    ));

  it("works below a step that is broken", () =>
    checkOffers(
      `
      - id: one
        agent: { prompt: "open
      - id: two
        agent:
          $0
      `,
      "prompt …",
    ));

  it("works in a second document", () =>
    checkOffers(
      `
      - { id: wait, kind: Join }
      ---
      kind: AgentModel
      spec:
        $0
      `,
      "provider model …",
    ));

  it("offers the signals that have no route yet", () =>
    checkOffers(
      `
      - id: ask
        kind: HumanInTheLoop
        human: { message: Hi }
        routes:
          approved: END
          $0
      `,
      "rejected error",
    ));

  it("offers a Router's own signals, in braces", () =>
    checkOffers(
      `
      - { id: pick, kind: Router, cases: [{ when: empty, then: none }], routes: { $0 } }
      `,
      "none default error",
    ));

  it("offers signals while another setting is wrong", () =>
    checkOffers(
      `
      - id: pick
        kind: Router
        titel: Pick
        when: empty
        routes:
          $0
      `,
      "true false error",
    ));
});

describe("completing whole steps and documents", () => {
  const UNFINISHED = /^(?:unknown-resource|unreachable-step|ambiguous-next)$/;
  const places = {
    "after a dash": "- { id: agent, kind: Join }\n- $0\n",
    "on an empty line": "- id: agent\n  kind: Join\n$0\n- { id: last, kind: Join }\n",
    "as the first": "kind: Workflow\nmetadata: { name: flow }\nspec:\n  steps:\n    $0",
    "level with steps":
      "kind: Workflow\nmetadata: { name: flow }\nspec:\n  steps:\n  - { id: agent, kind: Join }\n  - $0",
    "after a wide dash": "kind: Workflow\nmetadata: { name: flow }\nspec:\n    steps:\n    -   $0",
  };
  for (const [place, source] of Object.entries(places)) {
    it(`gives a valid step of each kind ${place}`, () =>
      inEachForm(source, (fixture) => {
        for (const kind of STEP_KINDS) {
          const { project, file } = fixture;
          const after = project.set(file.path, choose(fixture, kind));
          assert.ok(after.documents[0]?.workflow?.nodes.some(({ step }) => step.kind === kind));
          assert.deepEqual(
            checkFile(after, project).filter(({ code }) => !UNFINISHED.test(code)),
            [],
            after.text,
          );
        }
      }));
  }

  it("offers documents in an empty file", () => checkOffers("$0", `${DOCUMENT_KINDS.join(" ")} kind`));
  it("offers documents after a separator", () => checkOffers("kind: Project\n---\nWo$0", "Workflow …"));
  it("gives a workflow that is valid as it stands", () =>
    inEachForm("$0", (fixture) => {
      const { project, file } = fixture;
      assert.deepEqual(checkFile(project.set(file.path, choose(fixture, "Workflow")), project), []);
    }));
  it("leaves other YAML alone", () => checkOffers("#- compose.yaml\nservices:\n  $0", ""));
});

describe("completing values", () => {
  const routed = (routes: string) => `
      - { id: first, kind: Join }
      - id: middle
        kind: Join
        routes: ${routes}
      - { id: last, kind: Join }
      `;
  for (const routes of [
    "{ default: $0 }",
    "{ default: $0",
    "{ default: [first, l$0",
    '{ default: "$0" }',
    "\n          default: $0",
    "\n          default:\n            - $0",
  ])
    it(`offers the steps, the later ones first, in ${JSON.stringify(routes)}`, () =>
      checkOffers(routed(routes), "last first middle END"));

  it("offers kinds", () => checkOffers("- id: a\n  kind: $0", STEP_KINDS.join(" ")));
  it("offers document kinds", () => checkOffers("kind: $0", DOCUMENT_KINDS.join(" ")));
  it("offers choices", () =>
    checkOffers("- { id: a, agent: { output: { format: $0 } } }", "text json signal"));
  it("offers choices in a list", () =>
    checkOffers("- { id: a, agent: { retry: { on: [$0] } } }", "timeout rate_limit …"));
  it("offers true and false", () => checkOffers("kind: Project\nenabled: $0", "true false"));

  const withModel = (model: string) => `
      - id: ask
        agent:
          model: ${model}${MODELS}`;
  it("offers models from other files", () =>
    checkOffers(withModel("$0"), "fast default openai/ … -old -shop"));
  it("replaces all of a name with a dot", () =>
    checkChoice(withModel("gpt-4.$0"), "gpt-4.1", "gpt-4.$0", "gpt-4.1"));
  it("offers nothing after a provider", () => checkOffers(withModel("openai/$0"), ""));
  it("offers connections", () =>
    checkOffers(`\n      - { id: a, kind: APICall, http: { connection: $0 } }${MODELS}`, "shop"));

  const inCase = (line: string) => `
      kind: Workflow
      metadata: { name: flow }
      spec:
        input: { properties: { topic: { type: string } } }
        steps:
          - { id: review, kind: HumanInTheLoop, human: { message: Hi }, routes: { approved: END, rejected: END } }
      #- tests.yaml
      kind: Tests
      spec:
        workflow: flow
        cases:
          - id: one
            ${line}
      `;
  it("offers the tested steps for mocks", () =>
    checkChoice(inCase("mocks:\n              r$0"), "review", "r$0", "review: "));
  it("offers a mock's signals", () =>
    checkOffers(inCase("mocks: { review: { signal: $0 } }"), "approved rejected"));
  it("offers a mock's fields", () =>
    checkOffers(inCase("mocks: { review: { result: { $0 } } }"), "decision comment by"));
  it("offers the input's fields", () =>
    checkChoice(inCase("input:\n              t$0"), "topic", "t$0", "topic: "));
  it("offers steps for must_call", () => checkOffers(inCase("expected: { must_call: [$0] }"), "review"));
  it("offers what an assertion can read", () =>
    checkOffers(inCase("expected: { when: steps.review.$0 }"), "decision comment by"));
});

describe("completing in inline steps and tools", () => {
  const inMap = (line: string) => `
      - { id: before, kind: Join, output_key: outer }
      - id: each
        kind: Map
        map:
          steps:
            - { id: first, kind: Join }
            - id: second
              ${line}
      - { id: after, kind: Join, output_key: final }
      `;
  it("offers kinds", () => checkOffers(inMap("kind: $0"), STEP_KINDS.join(" ")));
  it("offers keys", () => checkOffers(inMap("agent: { $0 }"), "prompt model …"));
  it("offers the routes of its own list", () =>
    checkOffers(inMap("routes: { default: $0 }"), "first second END"));
  it("offers the item and the outer names", () =>
    checkOffers(inMap('agent: { prompt: "{{ $0 }}" }'), "item index outer … -final"));
  it("offers inner and outer steps", () =>
    checkOffers(inMap('agent: { prompt: "{{ steps.$0 }}" }'), "first before"));

  const withTool = (ref: string, template: string) => `
      - { id: before, kind: Join, output_key: outer }
      - id: helper
        kind: AutonomousAgent
        agent: { steering: Hi, tools: [{ ref: ${ref}, parameters: { properties: { order: {} } } }] }
      - { id: find, kind: Template, template: "${template}" }
      `;
  it("offers steps as tools", () => checkOffers(withTool("$0", ""), "find"));
  it("offers a tool its arguments and its agent's names", () =>
    checkOffers(withTool("find", "{{ $0 }}"), "order args outer … -item"));
});

describe("completing in templates", () => {
  const flow = (line: string) => `
      kind: Workflow
      metadata: { name: flow }
      spec:
        input:
          properties:
            items: { type: array, items: { properties: { sku: { type: string } } } }
        steps:
          - id: score
            agent: { output: { schema: { properties: { tier: { enum: [gold, basic] } } }, map: { tier: tier } } }
            routes: { default: [here, sibling] }
          - id: here
            ${line}
            routes: { default: later }
          - { id: sibling, kind: Join, output_key: aside, routes: { default: later } }
          - { id: later, kind: Join, output_key: final }
      `;
  const prompt = (text: string) =>
    flow(`agent:\n              prompt: ${text.replaceAll("\n", "\n                ")}`);
  const when = (text: string) => flow(`kind: Router\n            when: ${text}`);
  const VISIBLE = "items tier input previous steps … -aside -final -error";

  for (const text of [
    '"Hi {{ $0 }}"',
    '"Hi {{$0}}"',
    '"Hi {{ $0',
    "'Hi {{ ti$0'",
    "Hi {{ $0",
    "{{ $0 }}",
    "{{ $0",
    "|\nHi\n{{ $0 }}",
    ">\nHi {{\n$0\n}}",
    '"{% if $0 %}"',
    '"{{ tier | default: $0 }}"',
    '"{{ input }} {{ $0',
  ])
    it(`offers only the visible names in ${JSON.stringify(text)}`, () => checkOffers(prompt(text), VISIBLE));

  it("offers only the steps on the way", () => checkOffers(prompt('"{{ steps.$0 }}"'), "score"));
  it("offers a result's fields", () => checkOffers(prompt('"{{ steps.score.$0 }}"'), "tier"));
  it("offers the fields of previous", () => checkOffers(prompt('"{{ previous.$0'), "tier"));
  it("offers an item's fields", () => checkOffers(prompt('"{{ items[0].$0 }}"'), "sku"));
  it("offers a loop variable's fields", () =>
    checkOffers(prompt("|\n{% for line in items %}\n{{ line.$0 }}"), "sku"));
  it("forgets a loop variable after its loop", () =>
    checkOffers(prompt('"{% for line in items %}{% endfor %}{{ $0 }}"'), "items … -line"));
  it("replaces only the word", () => checkChoice(prompt('"Hi {{ steps.sc$0 }}"'), "score", "sc$0", "score"));
  it("offers filters", () => checkOffers(prompt('"{{ tier | $0 }}"'), "default upcase … -tier -raw"));
  it("offers tags", () => checkOffers(prompt('"{% $0 %}"'), "if for … -tier"));
  it("offers names and shorthands in a condition", () => checkOffers(when("$0"), `${VISIBLE} contains:`));
  it("offers an enum's values", () => checkOffers(when('tier == "$0"'), "gold basic"));
  it("offers operators after a value", () =>
    checkOffers(when('tier == "gold" $0'), "and or contains matches"));
  it("offers names after an operator", () => checkOffers(when("(tier and $0"), VISIBLE));
  it("offers names in a structure", () =>
    checkOffers(flow('kind: Template\n            template: { a: ["{{ $0 }}"] }'), VISIBLE));

  for (const text of [
    "Hi $0",
    '"Hi {{ tier }} an$0"',
    "|\nHi\nmo$0",
    "|\n- $0",
    "Hi # $0",
    '"See steps.$0"',
    "\"{{ tier | append: 'a $0' }}\"",
    '"{% raw %}{{ $0"',
  ])
    it(`is quiet in ${JSON.stringify(text)}`, () => checkOffers(prompt(text), ""));
  it("is quiet in a shorthand's text", () => checkOffers(when('"contains: re$0"'), ""));
  it("is quiet in a comment", () => checkOffers(flow("# $0"), ""));
  it("is quiet in a description", () => checkOffers(flow("description: The $0"), ""));
});

describe("completing among tools and inline steps", () => {
  const inMap = (inner) => `
      - { id: list, agent: { output: { schema: { type: array, items: { properties: { title: {} } } } } } }
      - id: each
        kind: Map
        map:
          steps:
            - { id: one, kind: Template, template: Hi }
            - ${inner}
      - { id: last, kind: Response, response: Hi }
      `;

  it("offers an inline step its keys, its own list's routes, and the names around it", () => {
    checkOffers(inMap("{ id: two, kind: Template, $0 }"), "… template routes -agent");
    checkOffers(inMap("{ id: two, kind: Template, template: x, routes: { error: $0 } }"), "one two END");
    checkOffers(inMap('{ id: two, kind: Template, template: "{{ steps.$0 }}" }'), "one list");
    checkOffers(inMap('{ id: two, kind: Template, template: "{{ $0 }}" }'), "… item index -args");
    checkOffers(inMap('{ id: two, kind: Template, template: "{{ item.$0 }}" }'), "title");
  });

  const withTool = (entry, template) => `
      - { id: agent, kind: AutonomousAgent, agent: { steering: Hi, tools: [${entry}] } }
      - { id: pay, kind: Template, template: "${template}" }
      - { id: last, kind: Response, response: Hi }
      `;

  it("offers the steps that can be tools, and a tool's arguments", () => {
    checkOffers(withTool("{ ref: $0 }", "x"), "pay");
    checkOffers(
      withTool("{ ref: pay, parameters: { properties: { amount: {} } } }", "{{ args.$0 }}"),
      "amount",
    );
    checkOffers(withTool("{ ref: pay, approval: { when: $0 } }", "{{ amount }}"), "… amount args");
  });

  it("offers a subflow's input and output fields, and the project's files", () => {
    const callee = `
      #- price.yaml
      { kind: Workflow, metadata: { name: price }, spec: { input: { properties: { sku: {} } }, steps: [{ id: a, kind: Response, response: { total: 1 } }] } }
      #- prompts/tone.md
      Be brief.
      `;
    checkOffers(
      `\n      - { id: sub, kind: Subflow, subflow: { workflow: price, input: { $0 } } }${callee}`,
      "sku",
    );
    checkOffers(
      `\n      - { id: sub, kind: Subflow, subflow: { workflow: price } }\n      - { id: b, kind: Response, response: "{{ steps.sub.$0 }}" }${callee}`,
      "total",
    );
    checkChoice(
      `\n      - { id: a, agent: { skills: [prompts/t$0] } }${callee}`,
      "prompts/tone.md",
      "prompts/t$0",
      "prompts/tone.md",
    );
  });
});

describe("completion from a table", () => {
  const withSteps = (steps: string): string => `
      { kind: ModelDefinition, metadata: { name: tickets }, spec: { fields: [{ name: title, type: string }] } }
      ---
      kind: Workflow
      metadata: { name: main }
      spec:
        steps:
          - id: made
            kind: ModelOp
            record:
              model: tickets
              operation: create
              payload:${steps}`;

  it("offers its fields in a payload", () => checkOffers(withSteps("\n                $0"), "id title"));

  it("offers its fields on a record", () =>
    checkOffers(
      withSteps(` {}\n          - { id: out, kind: Response, response: "{{ steps.made.$0 }}" }`),
      "id title …",
    ));
});
