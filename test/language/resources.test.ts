import { checkProblems } from "./check.ts";

describe("resources", () => {
  it("suggests a resource from any file", () =>
    checkProblems(
      `
      - { id: one, agent: { model: fsat } }
      #                            ^^^^ unknown-resource
      - { id: two, agent: { model: opnai/gpt-4o } }
      #                            ^^^^^^^^^^^^ unknown-resource
      - { id: three, kind: APICall, http: { connection: shop } }
      #                                                 ^^^^ unknown-resource: kind: Connection
      #- models.yaml
      kind: AgentModel
      metadata: { name: fast }
      spec: { provider: mock }
      `,
      ["fsat", "fast"],
      ["opnai", "openai"],
    ));

  it("refuses one that is disabled, ambiguous or broken", () =>
    checkProblems(`
      - { id: one, agent: { model: "off" } }
      #                             ^^^ unusable-resource: enabled: false
      - { id: two, agent: { model: twin } }
      #                            ^^^^ unusable-resource: "a.yaml", "b.yaml"
      - { id: three, agent: {} }
      #       ^^^^^ unusable-resource: "default" has errors in b.yaml
      #- a.yaml
      { kind: AgentModel, enabled: false, metadata: { name: "off" }, spec: { provider: mock } }
      ---
      { kind: AgentModel, metadata: { name: twin }, spec: { provider: mock } }
      #- b.yaml
      { kind: AgentModel, metadata: { name: twin }, spec: { provider: mock } }
      ---
      { kind: AgentModel, metadata: { name: default }, spec: { provider: mock, top_p: 2 } }
      #                                                                               ^ invalid-value
      `));

  it("does not let the mock stand in for a model whose kind is misspelt", () =>
    checkProblems(
      `
      - { id: one, agent: {} }
      #       ^^^ unusable-resource: the broken one
      ---
      { kind: AgentModle, metadata: { name: default }, spec: { provider: mock } }
      #       ^^^^^^^^^^ invalid-value
      `,
      ["AgentModle", "AgentModel"],
    ));

  it("finds two documents of one name in a file", () =>
    checkProblems(`
      { kind: AgentModel, metadata: { name: twin }, spec: { provider: mock } }
      ---
      { kind: AgentModel, metadata: { name: twin }, spec: { provider: mock } }
      #                                     ^^^^ duplicate-name
      `));

  it("replaces a written-out credential with a variable", () =>
    checkProblems(
      `
      kind: AgentModel
      metadata: { name: fast }
      spec: { provider: openai, model: gpt-4o, api_key: sk-abc }
      #                                                 ^^^^^^ literal-secret
      ---
      kind: Connection
      metadata: { name: my-shop }
      spec:
        type: http
        url: https://shop.example
        headers:
          Authorization: "Bearer abc"
      #                   ^^^^^^^^^^ literal-secret
          Accept: text/plain
      `,
      ["sk-abc", '"${OPENAI_API_KEY}"'],
      ["abc", "${MY_SHOP_AUTHORIZATION}"],
    ));

  it("checks variables", () =>
    checkProblems(
      `
      kind: Connection
      metadata: { name: shop }
      spec:
        type: http
        url: https://\${IS_SET}/\${UNSET}/\${OTHER:-x}
      #                        ^^^^^^^^ unset-variable
        query: { page: "\${PAGE:1}" }
      #                 ^^^^^^^^^ invalid-value
      `,
      ["PAGE:1", "PAGE:-1"],
    ));

  it("checks addresses", () =>
    checkProblems(
      `
      - { id: one, kind: APICall, http: { url: "https://{{ input }}/a" } }
      #                                         ^^^^^^^^^^^^^^^^^^^^^ invalid-url: host
      - { id: two, kind: APICall, http: { url: "https://a.example/\${PATH}" } }
      #                                                           ^^^^^^^ unexpanded-variable
      ---
      kind: AgentModel
      metadata: { name: local }
      spec: { provider: ollama, model: llama3, api_base: localhost:11434 }
      #                                                  ^^^^^^^^^^^^^^^ invalid-url
      `,
      ["localhost", "http://localhost"],
    ));

  it("wants a price under max_cost", () =>
    checkProblems(`
      kind: Workflow
      metadata: { name: flow }
      spec:
        limits: { max_cost: 1 }
        steps: [{ id: ask, agent: { model: ollama/llama3 } }]
      #                                    ^^^^^^^^^^^^^ missing-price
      `));
});

describe("test cases", () => {
  const tests = (cases: string) => `
      - { id: review, kind: HumanInTheLoop, human: { message: Hi }, routes: { approved: END, rejected: END } }
      #- tests.yaml
      kind: Tests
      metadata: { name: flow }
      spec:
        workflow: flow
        cases:${cases}`;

  it("finds missing steps", () =>
    checkProblems(
      tests(`
          - id: one
            mocks: { reveiw: { signal: approved } }
      #              ^^^^^^ unknown-step
            expected: { must_call: [reviews], when: steps.reviw.by == "" }
      #                             ^^^^^^^ unknown-step
      #                                                   ^^^^^ unknown-step
      `),
      ["reveiw", "review"],
      ["reviews", "review"],
      ["reviw", "review"],
    ));

  it("checks a mock's signal and what an assertion reads", () =>
    checkProblems(
      tests(`
          - id: one
            mocks: { review: [{ signal: aproved }, { result: 1 }] }
      #                                 ^^^^^^^ impossible-signal
      #                                            ^^^^^^^^^^^^^ missing-key
            expected: { when: outptu == steps.review.decison }
      #                       ^^^^^^ unknown-name
      #                                              ^^^^^^^ unknown-field
      `),
      ["aproved", "approved"],
      ["1", "1, signal: approved"],
      ["outptu", "output"],
      ["decison", "decision"],
    ));

  it("wants each case to have its own id and to expect something", () =>
    checkProblems(
      tests(`
          - { id: one, expected: { status: waiting } }
          - { id: one, expected: { status: waiting } }
      #           ^^^ duplicate-name
          - id: two
      #         ^^^ empty-expectation
      `),
      ["one", "one_2"],
      ["two", "two\n      expected: { status: completed }"],
    ));
});
