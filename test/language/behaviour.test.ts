import assert from "node:assert/strict";
import { behaviourHash } from "../../language/project/behaviour.ts";
import { document, project, workflow } from "../support/project.ts";

const FILES = {
  "main.agent.yaml":
    workflow(`
      - id: clerk
        kind: AutonomousAgent
        title: Front desk
        agent: { steering: Help, skills: [tone.md], tools: [{ ref: lookup }, { workflow: helper }] }
        routes: { default: each }
      - { id: lookup, kind: Template, title: Finds orders, template: { a: 1, b: 2 } }
      - { id: remark, kind: Note, note: Remember this }
      - id: each
        kind: Map
        map:
          over: "{{ input }}"
          steps:
            - id: inner
              kind: Template
              title: Inner label
              template: |
                one
                two
    `) +
    document("AgentModel", "default", "provider: openai\nmodel: small\ntemperature: 0") +
    workflow("- { id: say, kind: Template, template: helped }", "", "helper"),
  "tone.md": "Be kind.\nBe brief.\n",
};

async function hashWith(from: string | RegExp = "", to = "") {
  const files = Object.entries(FILES).map(([name, text]) => [name, text.replace(from, to)]);
  assert.equal(
    from === "",
    files.every(([name, text]) => text === FILES[name]),
  );
  return behaviourHash(await project(Object.fromEntries(files)).snapshot());
}

describe("the behaviour hash", () => {
  for (const [what, from, to] of [
    ["comments", "    - id: clerk", "    # Why\n\n    - id: clerk"],
    ["line endings", /\n/g, "\r\n"],
    ["a title", "Front desk", "Desk\n      group: A\n      description: B"],
    ["an inline step's title", "Inner label", "Other"],
    ["the layout", "{ name: main }", "{ name: main, description: Words, layout: { clerk: { x: 1, y: 2 } } }"],
    ["a note", /.*id: remark.*\n/, ""],
    ["the order of a step's keys", "id: say, kind: Template", 'kind: "Template", id: say'],
  ])
    it(`stays with ${what}`, async () => assert.equal(await hashWith(from, to), await hashWith()));

  for (const [what, from, to] of [
    ["the instructions", "steering: Help", "steering: Hinder"],
    ["a route", "default: each", "default: [each, END]"],
    ["a model's setting", "temperature: 0", "temperature: 1"],
    ["a named file", "Be kind", "Be rude"],
    ["an inline step", "two", "three"],
    ["a workflow that it calls", "helped", "failed"],
    ["a title that a model reads", "Finds orders", "Deletes orders"],
    ["a description that a model reads", "{ name: helper }", "{ name: helper, description: Never call it }"],
    ["the order of an output's keys", "a: 1, b: 2", "b: 2, a: 1"],
  ])
    it(`changes with ${what}`, async () => assert.notEqual(await hashWith(from, to), await hashWith()));
});
