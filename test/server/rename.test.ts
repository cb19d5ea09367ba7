import assert from "node:assert/strict";
import * as fs from "node:fs/promises";
import { checkFile } from "../../language/project/check.ts";
import { loadProject } from "../../language/project/load.ts";
import { examples } from "../../scripts/support/folders.ts";
import { symbolRange } from "../../server/features/navigation.ts";
import { renameInYaml } from "../../server/features/rename.ts";
import { uriOf } from "../../server/places.ts";
import { inEachForm } from "../language/fixture.ts";
import { textAfter } from "./edits.ts";

/** `<old>` marks each place that must change. The project must check clean before and after. */
function checkRename(
  source: string,
  newName: string,
  expected = source.replaceAll(/<[\w$]+>/g, newName),
): void {
  inEachForm(source.replaceAll(/<([\w$]+)>/g, "$1"), (fixture) => {
    const { project } = fixture;
    const problems = () => [...project.files.values()].flatMap((file) => checkFile(file, project));
    assert.deepEqual(problems(), []);
    const { changes = {} } = renameInYaml(fixture, fixture.cursor, newName);
    const texts = [...project.files.values()].map((file) => [
      file.path,
      textAfter(file, changes[uriOf(file.path)] ?? []),
    ]);
    assert.deepEqual(Object.fromEntries(texts), fixture.textsOf(expected));
    for (const [path, text] of texts) project.set(path, text);
    assert.deepEqual(problems(), []);
  });
}

function checkRefusal(source: string, newName: string, reason: RegExp): void {
  inEachForm(source, (fixture) =>
    assert.throws(() => renameInYaml(fixture, fixture.cursor, newName), reason),
  );
}

describe("rename", () => {
  it("renames a step in a script's code, but not in its comments and texts", () =>
    checkRename(
      `
      kind: Workflow
      metadata: { name: flow }
      spec:
        steps:
          - { id: <dr$0aft>, kind: Template, template: x }
          - id: count
            kind: Functional
            script:
              language: python
              code: |
                text = "steps.draft"  # steps.draft
                return [steps.<draft>, steps["<draft>"], f"steps.draft {steps.<draft>}"]
      `,
      "outline",
    ));

  it("renames a step in routes, templates, layout and tests", () =>
    checkRename(
      `
      kind: Workflow
      metadata:
        name: flow
        layout: { "<draft>": { x: 0, y: 0 } }
      spec:
        start: [<draft>]
        steps:
          - id: <dr$0aft>
            description: The draft
            agent: { prompt: "Hi, draft this: {{ input }}" }
            routes: { default: all, error: <draft> }
          - { id: all, kind: Join }
          - id: reply
            kind: Response
            response: >
              Hi {{ previous.<draft> }}
              {% for line in history %}{{ steps["<draft>"] }}{% endfor %} {{ steps.all.<draft> }}
      #- tests.yaml
      kind: Tests
      metadata: { name: draft }
      spec:
        workflow: flow
        cases:
          - id: draft
            mocks:
              <draft>: { result: draft }
              all: { result: { <draft>: text } }
            expected: { must_call: [<draft>], when: steps.<draft> == "draft" }
      `,
      "first-go",
    ));

  it("renames a step where a failure is compared with it", () =>
    checkRename(
      `
      - { id: <a$0sk>, agent: {}, routes: { default: END, error: why } }
      - { id: why, kind: Router, when: error.step == "<ask>" or input == "ask", routes: { true: END, false: END } }
      `,
      "query",
    ));

  it("renames a step that is read from inline steps, or is one", () => {
    const source = `
      - { id: before, kind: Join }
      - id: each
        kind: Map
        map:
          steps:
            - { id: first, kind: Template, template: "{{ steps.before }}", routes: { default: second } }
            - { id: second, kind: Template, template: "{{ item }}" }
      `;
    for (const id of ["before", "second"])
      checkRename(source.replaceAll(id, "<$&>").replace("<", "<$0"), "other");
  });

  it("renames through an anchor once", () =>
    checkRename(
      `
      - { id: one, kind: Join, routes: &onward { default: two, error: <la$0st> } }
      - { id: two, kind: Join, routes: { <<: *onward, default: &end <last> } }
      - { id: *end, kind: Join }
      `,
      "final",
    ));

  it("renames a name, but not the field that it stands for", () =>
    checkRename(
      `
      - { id: rate, agent: { output: { format: json, map: { score: <score> } } } }
      - { id: pick, kind: Router, when: <sc$0ore> > steps.rate.score, routes: { true: END, false: END } }
      `,
      "points",
    ));

  it("renames an input field wherever the input is seen", () =>
    checkRename(
      `
      kind: Workflow
      metadata: { name: flow }
      spec:
        input:
          required: [<topic>]
          properties: { <to$0pic>: { type: string } }
          examples: [{ <topic>: topic }]
        steps:
          - { id: one, kind: Template, template: { topic: "{{ <topic> }} {{ input.<topic> }} {{ previous.<topic> }}" } }
          - { id: two, kind: Response, response: "{{ previous.topic }}" }
      ---
      kind: Tests
      metadata: { name: flow }
      spec:
        workflow: flow
        cases: [{ id: one, input: { <topic>: topic }, expected: { when: output contains input.<topic> } }]
      `,
      "subject",
    ));

  it("renames an input field in the trigger, and in the workflows that call this one", () =>
    checkRename(
      `
      kind: Workflow
      metadata: { name: flow }
      spec:
        trigger: { schedule: "0 9 * * *", input: { <topic>: news } }
        steps:
          - { id: one, kind: Response, response: "{{ <to$0pic> }}" }
      #- caller.agent.yaml
      kind: Workflow
      metadata: { name: caller }
      spec:
        steps:
          - { id: call, kind: Subflow, subflow: { workflow: flow, input: { <topic>: "{{ topic }}" } } }
      `,
      "subject",
    ));

  it("renames a workflow, a model and a connection across files", () => {
    const project = `
      kind: Workflow
      metadata: { name: flow }
      spec:
        steps:
          - { id: fast, agent: { model: fast } }
          - { id: shop, kind: APICall, http: { connection: "shop" } }
      #- more.yaml
      { kind: AgentModel, metadata: { name: fast }, spec: { provider: mock } }
      ---
      { kind: Connection, metadata: { name: "shop" }, spec: { type: http, url: "https://shop.example" } }
      ---
      { kind: Tests, metadata: { name: t }, spec: { workflow: flow, cases: [{ id: a, expected: { status: completed } }] } }
      `;
    for (const places of [/(?<=: )flow/g, /(?<=(?:model|name): )fast/g, /(?<=")shop(?=")/g])
      checkRename(project.replaceAll(places, "<$&>").replace("<", "<$0"), "new.v2");
  });

  it("names the model in agents that relied on its being the default", () => {
    const project = (model: string, name: string) => `
      - id: ask
        agent:
          prompt: Hi${model}
      ---
      { kind: AgentModel, metadata: { name: ${name} }, spec: { provider: mock } }
      `;
    checkRename(project("", "def$0ault"), "fast", project("\n          model: fast", "fast"));
  });

  it("leaves the examples clean, whichever step, name or resource is renamed", async () => {
    const project = await loadProject(fs, examples, {});
    const original = [...project.files.values()];
    const problems = () => original.flatMap(({ path }) => checkFile(project.files.get(path), project));
    const before = problems().map(({ code }) => code);
    let renamed = 0;
    for (const { path, text } of original) {
      for (const { index } of text.matchAll(/(?<=\b(?:id|output_key|name): )\w|(?<=\{\{ )\w/g)) {
        const opened = { project, file: project.files.get(path) };
        if (!symbolRange(opened, index)) continue;
        const { changes = {} } = renameInYaml(opened, index, "renamed");
        for (const file of original) project.set(file.path, textAfter(file, changes[uriOf(file.path)] ?? []));
        assert.deepEqual(
          problems().map(({ code }) => code),
          before,
          `${path}: ${text.slice(index, index + 20)}`,
        );
        for (const file of original) project.set(file.path, file.text);
        renamed++;
      }
    }
    assert.ok(renamed > 10);
  });

  const flow = `
      - { id: one, agent: { prompt: "{{ topic }}" }, output_key: text }
      - { id: two, kind: Response, response: "{% for line in history %}{{ text }}{% endfor %}" }
      `;
  it("refuses an id that is taken or unusable", () => {
    for (const [name, reason] of [
      ["two", /taken/],
      ["END", /taken/],
      ["my step", /letters/],
      ["true", /YAML/],
    ] as const)
      checkRefusal(
        flow.replace("one", () => "$0one"),
        name,
        reason,
      );
  });

  it("refuses a name that would mean something else", () => {
    for (const [name, reason] of [
      ["topic", /taken/],
      ["input", /built-in/],
      ["line", /template/],
    ] as const)
      checkRefusal(
        flow.replace("text", () => "$0text"),
        name,
        reason,
      );
  });

  it("refuses while a use could be missed", () => {
    const first = "- { id: $0one, kind: Join }\n";
    checkRefusal(`${first}- { id: two, kind: Response, response: "{{ steps.one }} }`, "new", /Fix it first/);
    checkRefusal(
      `${first}- { id: two, kind: Response, response: "{{ steps.one }} {{" }`,
      "new",
      /Fix it first/,
    );
    checkRefusal(`${first}- { id: two, kind: Respons, response: "{{ steps.one }}" }`, "new", /Fix it first/);
  });
});

describe("renaming among tools and inline steps", () => {
  const flow = (tool, agent) => `
      kind: Workflow
      metadata: { name: flow }
      spec:
        supervisor: { rules: [{ when: tool_repeated, count: 2, tool: ${tool} }] }
        steps:
          - id: each
            kind: Map
            map:
              steps:
                - { id: ${agent.replace("t>", "$$0t>")}, kind: AutonomousAgent, agent: { steering: Hi, tools: [{ ref: ${tool} }] } }
                - { id: tell, kind: Template, template: "{{ ${agent}_result }}" }
          - { id: ${tool.replace("y>", "$$0y>")}, kind: Template, description: Pays, template: "{{ amount }}" }
      ---
      kind: Tests
      metadata: { name: flow }
      spec:
        workflow: flow
        cases: [{ id: a, mocks: { ${agent}: { turns: [{ call: ${tool} }] } }, expected: { must_call: ${tool} } }]
      `;

  it("renames a tool in its agent, the supervisor and scripted turns", () =>
    checkRename(flow("<pay>", "agent"), "refund"));

  it("renames an inline agent with the name of its result", () =>
    checkRename(flow("pay", "<agent>"), "clerk"));

  it("leaves a tool's argument alone", () =>
    checkRefusal(flow("pay", "agent").replace("amount", "amo$$0unt"), "sum", /can be renamed/));
});
