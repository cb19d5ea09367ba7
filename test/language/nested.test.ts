import { checkProblems } from "./check.ts";

const AGENT = (tools) => `{ id: agent, kind: AutonomousAgent, agent: { steering: Hi, tools: [${tools}] } }`;

describe("tools", () => {
  it("are quiet with arguments, their agent's names and no routes", () =>
    checkProblems(`
      - { id: tool, kind: Validator, description: Checks, validate: "amount > args.least and steps.first != ''" }
      - { id: first, kind: Template, template: Hi }
      - ${AGENT("{ ref: tool, approval: { when: amount > 5 } }")}
      - { id: last, kind: Response, response: "{{ agent_result }}" }
      `));

  it("must exist, be fit to be one, and be described", () =>
    checkProblems(
      `
      - id: agent
        kind: AutonomousAgent
        agent:
          steering: Hi
          tools:
            - ref: fnid
      #            ^^^^ unknown-step
            - ref: find
      #            ^^^^ undescribed-tool
            - ref: done
      #            ^^^^ invalid-tool
      - { id: find, kind: Template, template: x }
      - { id: done, kind: Response, response: x }
      `,
      ["fnid", "find"],
      ["template: x }", "template: x, description: What find is for }"],
    ));

  it("read only the arguments that their parameters declare, and hide no name", () =>
    checkProblems(
      `
      - { id: first, kind: Template, template: Hi, output_key: total }
      - ${AGENT("{ ref: pay, parameters: { properties: { amount: {}, total: {} } } }")}
      #                                                                                                                        ^^^^^ duplicate-name
      - { id: pay, kind: Template, description: Pays, template: "{{ args.amuont }}" }
      #                                                                  ^^^^^^ unknown-field
      `,
      ["amuont", "amount"],
    ));

  it("give later steps their result only under writes_context, and then not for certain", () => {
    const flow = (entry, label) => `
      - ${AGENT(entry)}
      - { id: find, kind: Template, description: Finds, template: Hi }
      - { id: last, kind: Router, when: steps.find == "x", routes: { true: END, false: END } }
      #                                       ^^^^ ${label}
      `;
    checkProblems(flow("{ ref: find }", "name-not-visible: writes_context"));
    checkProblems(flow("{ ref: find, writes_context: true }", "maybe-unset: only if the model calls"));
  });

  it("that a rule or a scripted turn names must be the agent's", () =>
    checkProblems(
      `
      kind: Workflow
      metadata: { name: flow }
      spec:
        supervisor: { rules: [{ when: tool_repeated, count: 2, tool: wiat }] }
      #                                                              ^^^^ unknown-tool
        steps: [${AGENT("{ builtin: wait }")}]
      ---
      kind: Tests
      metadata: { name: flow }
      spec:
        workflow: flow
        cases: [{ id: a, mocks: { agent: { turns: [{ call: sleep }] } }, expected: { status: failed } }]
      #                                                    ^^^^^ unknown-tool
      `,
      ["wiat", "wait"],
    ));
});

describe("inline steps", () => {
  it("see the names around them and their item's fields, and keep their own inside", () =>
    checkProblems(
      `
      - id: list
        agent: { output: { schema: { type: array, items: { properties: { title: { type: string } } } } } }
      - id: each
        kind: Map
        map:
          steps:
            - { id: one, kind: Template, template: "Hi {{ steps.list.size }} {{ index }} {{ item.titel }}" }
      #                                                                                          ^^^^^ unknown-field
            - { id: two, kind: Template, template: { text: "{{ steps.one }}" }, routes: { error: last } }
      #                                                                                          ^^^^ unknown-step: another list
      - { id: last, kind: Response, response: "{{ item }}" }
      #                                           ^^^^ unknown-name
      `,
      ["titel", "title"],
      ["{{ item }}", "{{ input.item }}"],
    ));

  it("give their holder's result its type", () =>
    checkProblems(`
      - { id: each, kind: Map, map: { steps: [{ id: one, kind: Template, template: { text: Hi } }] } }
      - { id: last, kind: Response, response: "{{ steps.each[0].size }} {{ steps.each[0].other }} {{ steps.one }}" }
      #                                                                                  ^^^^^ unknown-field
      #                                                                                                    ^^^ name-not-visible: only inside "each"
      `));
});

describe("subflows", () => {
  it("are checked against their workflow's input and output, in another file too", () =>
    checkProblems(
      `
      - { id: sub, kind: Subflow, subflow: { workflow: price, input: { skew: Hi } } }
      #                                                                ^^^^ unknown-field
      - { id: again, kind: Subflow, subflow: { workflow: price, input: {} } }
      #                                                         ^^^^^ missing-key: "sku"
      - { id: last, kind: Response, response: "{{ steps.sub.totl }}" }
      #                                                     ^^^^ unknown-field
      #- price.yaml
      kind: Workflow
      metadata: { name: price }
      spec:
        input: { required: [sku], properties: { sku: { type: string } } }
        steps: [{ id: out, kind: Response, response: { total: 1 } }]
      `,
      ["totl", "total"],
    ));

  it("cannot lead back to themselves", () =>
    checkProblems(`
      - { id: sub, kind: Subflow, subflow: { workflow: other } }
      #                                                ^^^^^ recursive-workflow: flow → other → flow
      #- other.yaml
      kind: Workflow
      metadata: { name: other }
      spec:
        steps: [${AGENT("{ workflow: flow }")}]
      #                                                                                        ^^^^ recursive-workflow
      `));
});

describe("a file that a step names", () => {
  it("must be in the project", () =>
    checkProblems(
      `
      - { id: a, agent: { skills: [prompts/tone.md, tone.md, ../tone.md] } }
      #                                             ^^^^^^^ unknown-file
      #                                                      ^^^^^^^^^^ invalid-value
      #- prompts/tone.md
      Be brief.
      `,
      [" tone.md", " prompts/tone.md"],
    ));
});
