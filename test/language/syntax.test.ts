import { checkProblems } from "./check.ts";

describe("YAML syntax", () => {
  it("quotes a value that holds a colon", () =>
    checkProblems(
      `
      - id: ask
        agent:
          prompt: Answer this: {{ input }}
      #           ^^^^^^^^^^^ yaml-syntax: put it in quotes
      `,
      ["Answer this: {{ input }}", '"Answer this: {{ input }}"'],
    ));

  it("leaves a comment outside the quotes", () =>
    checkProblems(
      `
      - id: ask
        agent:
          prompt: Note: be brief # for now
      #           ^^^^ yaml-syntax
      `,
      ["Note: be brief", '"Note: be brief"'],
    ));

  it("marks the quote that is never closed, and no other step", () =>
    checkProblems(
      `
      - id: ask
        agent:
          prompt: "Answer {{ input }}
      #           ^ yaml-syntax: never closed
          max_tokens: 5
      - { id: reply, kind: Response, response: "Done" }
      `,
      ["{{ input }}", '{{ input }}"'],
    ));

  it("marks the bracket that is never closed", () =>
    checkProblems(
      `
      - id: ask
        routes: { default: END
      #         ^ yaml-syntax: never closed
        agent: { prompt: Hi }
      `,
      ["END", "END }"],
    ));

  it("explains tabs", () =>
    checkProblems(`
      kind: Project
      metadata:
      \tname: x
      #< yaml-syntax: Indent with spaces
      `));

  it("explains a key without its colon", () =>
    checkProblems(`
      - id: ask
        agent
      # ^^^^^ yaml-syntax: colon
        title: Ask
      `));

  it("explains a key that is out of line", () =>
    checkProblems(`
      - id: ask
        agent:
          prompt: "Hi"
         model: default
      #  ^^^^^ yaml-syntax: indent
      `));

  it("explains a backslash in double quotes", () =>
    checkProblems(
      `
      - id: digits
        kind: Router
        when: "matches: \\d+"
      #                 ^^ yaml-syntax: backslash
        routes: { true: END, false: END }
      `,
      ["\\d", "\\\\d"],
    ));

  it("takes an unknown alias or tag for text that lacks quotes", () =>
    checkProblems(
      `
      - { id: one, kind: Template, template: *bold* }
      #                                      ^^^^^^ yaml-syntax: put it in quotes
      - id: two
        kind: Template
        template: !urgent reply
      #           ^^^^^^^ yaml-syntax: put it in quotes
      `,
      ["!urgent reply", '"!urgent reply"'],
    ));

  it("finds a key that is written twice", () =>
    checkProblems(`
      - id: ask
        agent: { prompt: Hi, prompt: Bye }
      #                      ^^^^^^ duplicate-key
      `));

  it("quotes a template that YAML would take for a mapping", () =>
    checkProblems(
      `
      - id: one
        kind: Template
        template: {{ input }}
      #           ^^^^^^^^^^^ unquoted-template
      `,
      ["{{ input }}", '"{{ input }}"'],
    ));

  it("quotes a template that text follows", () =>
    checkProblems(
      `
      - id: one
        kind: Template
        template: {{ input | default: "x" }} and more # why
      #           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ unquoted-template
      `,
      ['{{ input | default: "x" }} and more', `'{{ input | default: "x" }} and more'`],
    ));

  it("quotes a template inside braces, and one that a formatter spread", () =>
    checkProblems(
      `
      - { id: one, kind: Template, template: { { input } } }
      #                                      ^^^^^^^^^^^^^ unquoted-template
      `,
      ["{ { input } }", '"{{ input }}"'],
    ));

  it("mends spread braces inside quotes, but leaves code and raw text alone", () =>
    checkProblems(
      `
      - { id: one, kind: Template, template: "To { { input | upcase } }" }
      #                                          ^^^^^^^^^^^^^^^^^^^^^^ spread-braces
      - { id: two, kind: Template, template: "int a[1][2] = { { 1, 2 } };" }
      - { id: three, kind: Template, template: "{% raw %}{ { x } }{% endraw %}" }
      `,
      ["{ { input | upcase } }", "{{ input | upcase }}"],
    ));

  it("quotes a tag", () =>
    checkProblems(
      `
      - id: one
        kind: Template
        template: {% if input %}yes{% endif %}
      #           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ unquoted-template
      `,
      ["{% if input %}yes{% endif %}", '"{% if input %}yes{% endif %}"'],
    ));

  it("explains what a paste brings along", () =>
    checkProblems(`
      kind:\u00A0Workflow
      #< yaml-syntax: no-break space
      metadata: { name: flow }
      #- fenced.agent.yaml
      kind: Project
      \`\`\`
      #< yaml-syntax: Markdown
      `));

  it("explains a variable inside braces", () =>
    checkProblems(`
      kind: AgentModel
      metadata: { name: fast }
      spec: { provider: mock, api_key: \${KEY} }
      #                                 ^^^^^ yaml-syntax: needs quotes
      `));

  it("reads the keys that follow an unquoted template", () =>
    checkProblems(
      `
      - id: ask
        kind: HumanInTheLoop
        human:
          message: {{ input }}, is that right?
      #            ^^^^^^^^^^^^^^^^^^^^^^^^^^^ unquoted-template
        routes: { approved: END, rejected: END }
      `,
      ["{{ input }}, is that right?", '"{{ input }}, is that right?"'],
    ));

  it("says nothing about other YAML, however broken", () =>
    checkProblems(`
      #- argo.yaml
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      spec: { entrypoint: [ }
      #- compose.yml
      services: { web: "
      #- values.yaml
      resource: { kind: Workflow }
      `));

  it("checks a file of any name whose kind is ours", () =>
    checkProblems(
      `
      #- models.yml
      kind: AgentModel
      metadata: { name: fast }
      spec: { provider: mock, temprature: 1 }
      #                       ^^^^^^^^^^ unknown-key
      ---
      kind: ConfigMap
      `,
      ["temprature", "temperature"],
    ));
});

describe("schemas", () => {
  it("suggests a key, and does not also call it missing", () =>
    checkProblems(
      `
      - id: ask
        kind: HumanInTheLoop
        human: { "mesage": Hi }
      #           ^^^^^^ unknown-key: Did you mean "message"?
      `,
      ["mesage", "message"],
    ));

  it("says where a key that is indented wrongly belongs", () =>
    checkProblems(`
      - id: one
        agent: { model: default }
        prompt: Hi
      # ^^^^^^ unknown-key: inside "agent"
      - id: two
        agent:
          prompt: Hi
          routes: { default: END }
      #   ^^^^^^ unknown-key: beside "agent"
      `));

  it("adds a missing key", () =>
    checkProblems(
      `
      kind: Connection
      metadata: { name: shop }
      spec:
      #< missing-key: "type" is missing
        url: https://shop.example # the live one
      `,
      ["# the live one", "# the live one\n  type: http"],
    ));

  it("adds the kind that a block implies", () =>
    checkProblems(
      `
      - id: reply
      # ^^^^^^^^^ missing-key: kind: Response
        response: |
          Yes

      - { id: other, template: Yes }
      # ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ missing-key: kind: Template
      `,
      ["Yes", "Yes\n      kind: Response"],
      ["Yes", "Yes, kind: Template"],
    ));

  it("suggests a kind and a choice", () =>
    checkProblems(
      `
      - { id: one, kind: agent, agent: {} }
      #                  ^^^^^ invalid-value
      - { id: two, kind: APICall, http: { url: "https://a.example", method: post } }
      #                                                                     ^^^^ invalid-value
      ---
      kind: Workflows
      #     ^^^^^^^^^ invalid-value
      `,
      ["agent", "Agent"],
      ["post", "POST"],
      ["Workflows", "Workflow"],
    ));

  it("adds or drops quotes where that gives the right type", () =>
    checkProblems(
      `
      - id: ask
        title: 2024
      #        ^^^^ invalid-value: must be text
        idempotent: yes
      #             ^^^ invalid-value: must be true or false
        agent: { max_tokens: "200" }
      #                       ^^^ invalid-value: must be a number
      `,
      ["2024", '"2024"'],
      ["yes", "true"],
      ['"200"', "200"],
    ));

  it("puts a single value in a list", () =>
    checkProblems(
      `
      - id: ask
        agent:
          retry: { on: timeout }
      #                ^^^^^^^ invalid-value: must be a list
      `,
      ["timeout", "[timeout]"],
    ));

  it("gives bounds, and marks the key of an empty value", () =>
    checkProblems(`
      - id: ask
        agent:
          temperature: 3
      #                ^ invalid-value: at most 2
          prompt:
      #   ^^^^^^ invalid-value: is empty
      `));

  it("wants a step to be a mapping with a usable id", () =>
    checkProblems(`
      - ask
      # ^^^ invalid-value: A step is a mapping
      - { id: my step, kind: Join }
      #       ^^^^^^^ invalid-value: Use letters
      - { id: END, kind: Join }
      #       ^^^ reserved-name
      `));

  it("follows an input's references", () =>
    checkProblems(`
      kind: Workflow
      metadata: { name: flow }
      spec:
        input: { $ref: "#/$defs/gone" }
      # ^^^^^ invalid-value: names nothing
        steps: [{ id: wait, kind: Join }]
      `));

  it("reports an anchor's problem once, at the anchor", () =>
    checkProblems(
      `
      - id: one
        agent: &shared
          prompt: "Hi {{ steps.lost }}"
      #                        ^^^^ unknown-step
          max_token: 5
      #   ^^^^^^^^^ unknown-key
      - { id: two, agent: *shared }
      - { id: three, agent: { <<: *shared, system: Be brief. } }
      `,
      ["max_token", "max_tokens"],
    ));
});
