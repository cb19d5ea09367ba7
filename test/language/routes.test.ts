import { checkProblems } from "./check.ts";

describe("routes", () => {
  it("suggests a step wherever one is named", () =>
    checkProblems(
      `
      kind: Workflow
      metadata:
        name: flow
        layout: { darft: { x: 0, y: 0 } }
      #           ^^^^^ unknown-step
      spec:
        start: [drafts]
      #         ^^^^^^ unknown-step
        on_error: 'reviw'
      #            ^^^^^ unknown-step: Did you mean "review"?
        steps:
          - { id: draft, kind: Template, template: Hi, routes: { default: [review, revew] } }
      #                                                                            ^^^^^ unknown-step
          - { id: review, kind: Join, routes: { default: end } }
      #                                                  ^^^ unknown-step
      `,
      ["darft", "draft"],
      ["drafts", "draft"],
      ["reviw", "review"],
      ["revew", "review"],
      ["end", "END"],
    ));

  it("finds a step's id used twice", () =>
    checkProblems(
      `
      - { id: wait, kind: Join }
      - { id: wait, kind: Join }
      #       ^^^^ duplicate-name
      `,
      ["wait", "wait_2"],
    ));

  it("routes a signal in block style, in flow style and from nothing", () =>
    checkProblems(
      `
      - id: one
        kind: Router
        when: empty
        routes:
      # ^^^^^^ unrouted-signal: "false"
          true: two # go on
      - id: two
        kind: HumanInTheLoop
        human: { message: Hi }
        routes: { approved: three, }
      # ^^^^^^ unrouted-signal: "rejected"
      - id: three
      #     ^^^^^ unrouted-signal: "exhausted"
        max_visits: 2
        kind: Join
      `,
      ["# go on", "# go on\n        false: END"],
      ["three", "three, rejected: END"],
      ["Join", "Join\n      routes: { exhausted: END }"],
    ));

  it("wants a route for each value of a schema's enum", () =>
    checkProblems(
      `
      - id: decide
        agent:
          output:
            schema: { properties: { verdict: { enum: [keep, drop] } } }
            signal_from: verdict
        routes: { keep: END }
      # ^^^^^^ unrouted-signal: "drop"
      `,
      ["END", "END, drop: END"],
    ));

  it("finds a signal that cannot come, once", () =>
    checkProblems(
      `
      - id: ask
        kind: HumanInTheLoop
        human: { message: Hi }
        routes: { approve: END, rejected: END, exhausted: END }
      #           ^^^^^^^ impossible-signal: Did you mean "approved"?
      #                                        ^^^^^^^^^ impossible-signal: max_visits
      `,
      ["approve", "approved"],
    ));

  it("finds one arm of a choice running on into the other", () =>
    checkProblems(
      `
      - { id: pick, kind: Router, when: empty, routes: { true: left, false: right } }
      - id: left
      #     ^^^^ ambiguous-next: the "false" route of "pick"
        kind: Join
      - { id: right, kind: Join }
      `,
      ["Join", "Join\n      routes: { default: END }"],
    ));

  it("finds steps that never run", () =>
    checkProblems(`
      - { id: reply, kind: Response, response: Hi }
      - { id: lost, kind: Join }
      #       ^^^^ unreachable-step: No route leads
      - { id: after, kind: Join }
      #       ^^^^^ unreachable-step: Only steps that never run
      `));

  it("finds a loop with no way out", () =>
    checkProblems(`
      - { id: draft, agent: {} }
      #       ^^^^^ endless-loop: "draft", "critic"
      - { id: critic, agent: {}, routes: { default: draft } }
      `));

  it("finds a list that both stays in a loop and leaves it", () =>
    checkProblems(`
      - { id: draft, agent: {}, routes: { default: [draft, log] } }
      #                                            ^^^^^^^^^^^^ mixed-loop-route
      - { id: log, kind: Join }
      `));

  it("finds a Join that can starve", () =>
    checkProblems(
      `
      - { id: pick, kind: Router, when: empty, routes: { true: left, false: right } }
      - { id: left, agent: {}, routes: { default: both } }
      - { id: right, agent: {} , routes: { default: both } }
      - { id: both, kind: Join, join: { require: all } }
      #                                          ^^^ starving-join: "left"
      `,
      ["all", "any"],
    ));

  it("finds parallel steps that write one name", () =>
    checkProblems(`
      - { id: fork, kind: Join, routes: { default: [left, right] } }
      - { id: left, agent: {}, output_key: answer, routes: { default: END } }
      - { id: right, agent: { output: { map: { response: answer } } } }
      #                                                  ^^^^^^ parallel-writers: "left"
      `));

  it("finds two Responses in one run", () =>
    checkProblems(`
      - { id: fork, kind: Join, routes: { default: [left, right] } }
      - { id: left, kind: Response, response: Hi }
      - { id: right, kind: Response, response: Bye }
      #       ^^^^^ two-responses
      `));
});
