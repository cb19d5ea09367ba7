import { checkProblems } from "./check.ts";

describe("what other tools have taught a newcomer to write", () => {
  it("puts a step's settings in its block", () =>
    checkProblems(
      `
      - id: one
      # ^^^^^^^ missing-key: "agent" is missing
        kind: Agent
        prompt: Hello
      # ^^^^^^ unknown-key: inside "agent": add that key
      `,
      ["Hello", "Hello\n      agent: "],
    ));

  it("does not send a key into a mapping that need not be there", () =>
    checkProblems(`
      kind: Workflow
      metadata: { name: flow }
      spec:
        model: default
      # ^^^^^ unknown-key: The keys here are
        steps: [{ id: one, kind: Response, response: x }]
      `));

  it("names the key that is meant", () =>
    checkProblems(`
      - id: one
        agent: { tools: [] }
      #          ^^^^^ unknown-key: kind: AutonomousAgent
        next: two
      # ^^^^ unknown-key: routes: { default: STEP }
      - id: two
        kind: AutonomousAgent
        agent: { steering: Help, system: Help }
      #                          ^^^^^^ unknown-key: are its "steering"
      `));

  it("shows how a JSON Schema names its fields", () =>
    checkProblems(`
      - id: one
        agent: { output: { schema: { city: string } } }
      #                              ^^^^ unknown-key: properties: { city:
      `));

  it("says what a mapping holds", () =>
    checkProblems(`
      - id: one
        agent: { retry: 3 }
      #                 ^ invalid-value: Its keys are attempts
        routes: END
      #         ^^^ invalid-value: For each signal
      `));

  it("finds the kind by the settings, and asks for a model's provider", () =>
    checkProblems(`
      - { id: one, agent: { model: gpt-4o } }
      #                            ^^^^^^ unknown-resource: "provider/name"
      - { id: two, kind: HTTP, http: { url: "https://a.example" } }
      #                  ^^^^ invalid-value: can be APICall
      `));

  it("mends placeholders in single braces, but leaves code and raw text alone", () =>
    checkProblems(
      `
      - { id: one, kind: Template, template: "To {input}" }
      #                                          ^^^^^^^ single-braces
      - { id: two, kind: Template, template: "To \${steps.one}" }
      #                                          ^^^^^^^^^^^^ single-braces
      - { id: three, kind: Template, template: "{{input}} {other} {% raw %}{input}{% endraw %}" }
      - { id: four, kind: Template, template: "{{input}} {other}" }
      `,
      ["{input}", "{{ input }}"],
      ["${steps.one}", "{{ steps.one }}"],
    ));

  it("gives the name that a Jinja filter has here", () =>
    checkProblems(
      `
      - { id: one, kind: Template, template: "{{ input | upper }}" }
      #                                                  ^^^^^ template-syntax: Here it is "upcase"
      `,
      ["upper", "upcase"],
    ));
});
