import { checkProblems } from "./check.ts";

const TYPED = `
      kind: Workflow
      metadata: { name: flow }
      spec:
        input:
          type: object
          properties:
            customer: { type: object, properties: { name: { type: string } } }
            user: { type: string }
        steps:`;

describe("places in templates", () => {
  const checkScalar = (scalar: string) =>
    checkProblems(
      `
      - { id: draft, agent: {} }
      - id: reply
        kind: Response
        response: ${scalar.replace("darft", "«darft»unknown-step¦").replaceAll("\n", "\n          ")}
      `,
      ["darft", "draft"],
    );

  it("is exact in plain text", () => checkScalar("Hi {{ input }}\nand {{ steps.darft }} # end"));
  it("is exact after escapes", () =>
    checkScalar(String.raw`"Hi \"x\"\n\t\u00e9\U0001F600\\ {{ steps.darft }}"`));
  it("is exact after an escaped line break", () => checkScalar('"Hi \\\n  \\ there\n\n{{ steps.darft }}"'));
  it("is exact in single quotes", () => checkScalar("'Hi, it''s {{ steps[''darft''] }}'"));
  it("is exact in a literal block", () => checkScalar("|- # note\nHi\n\n    deep {{ steps.darft }}"));
  it("is exact in a folded block", () => checkScalar(">2\nHi\nthere\n\n  {% if steps.darft %}x{% endif %}"));
  it("is exact in a structure", () => checkScalar('\n- { text: ["Hi", "{{ steps.darft }}"] }'));
});

describe("names", () => {
  it("finds a name that nothing gives", () =>
    checkProblems(
      `${TYPED}
          - { id: draft, agent: { prompt: "Hi {{ custmer.name }} {{ topic }}" } }
      #                                          ^^^^^^^ unknown-name: Did you mean "customer"?
      #                                                             ^^^^^ unknown-name
          - { id: reply, kind: Response, response: "{{ draft }}" }
      #                                                ^^^^^ unknown-name
      `,
      ["custmer", "customer"],
      ["draft", "steps.draft"],
    ));

  it("takes other names for input fields, but doubts a near miss", () =>
    checkProblems(
      `
      - { id: draft, agent: { prompt: "{{ topic }}" }, output_key: summary }
      - { id: reply, kind: Response, response: "Hi {{ sumary }} {{ inptu }}" }
      #                                               ^^^^^^ misspelt-name
      #                                                            ^^^^^ misspelt-name
      `,
      ["sumary", "summary"],
      ["inptu", "input"],
    ));

  it("doubts a near miss of a built-in object where its field fits", () =>
    checkProblems(
      `
      - { id: draft, agent: {} }
      - { id: reply, kind: Response, response: "{{ step.draft }} {{ step.title }}" }
      #                                            ^^^^ misspelt-name
      `,
      ["step", "steps"],
    ));

  it("finds a built-in name that hides an input field", () =>
    checkProblems(
      `${TYPED}
          - { id: draft, agent: { prompt: "Hi {{ user }}" } }
      #                                          ^^^^ shadowed-input
      `,
      ["user", "input.user"],
    ));

  it("keeps built-in names from being written", () =>
    checkProblems(`
      - { id: draft, agent: {}, output_key: input }
      #                                     ^^^^^ reserved-name
      `));

  it("finds a result that comes later, or on another branch", () =>
    checkProblems(`
      - { id: fork, kind: Template, template: "{{ steps.left }}", routes: { default: [left, right] } }
      #                                                 ^^^^ name-not-visible: has not finished
      - { id: left, agent: { prompt: "{{ error.code }}" }, routes: { default: END } }
      #                                  ^^^^^ name-not-visible: failure route
      - { id: right, agent: { prompt: "Hi {{ steps.left }}" } }
      #                                            ^^^^ name-not-visible: another branch
      `));

  it("finds a result that is read where its step has failed", () =>
    checkProblems(`
      - { id: ask, agent: {}, routes: { default: END, error: sorry } }
      - { id: sorry, kind: Response, response: "{{ steps.ask }}" }
      #                                                  ^^^ name-not-visible: gives no result
      `));

  it("names the path on which a name is unset, and guards the read", () =>
    checkProblems(
      `
      - { id: fork, kind: Join, routes: { default: [aside, pick] } }
      - { id: aside, kind: Join, routes: { default: reply } }
      - { id: pick, kind: Router, when: empty, routes: { true: look, false: skip } }
      - { id: look, agent: {}, output_key: facts, routes: { default: reply } }
      - { id: skip, kind: Join, routes: { default: reply } }
      - { id: reply, kind: Response, response: "Hi {{ facts | upcase }}" }
      #                                               ^^^^^ maybe-unset: on the path pick (false) → skip → reply.
      `,
      ["facts", "facts | default: nil"],
    ));

  it("explains a name that only a later round has", () =>
    checkProblems(
      `
      - { id: draft, agent: { prompt: "{{ steps.critic }}" } }
      #                                         ^^^^^^ maybe-unset: first round
      - { id: critic, agent: { output: { format: signal } }, routes: { again: draft, done: END } }
      `,
      ["critic", "critic | default: nil"],
    ));

  it("explains a name that on_error may lack", () =>
    checkProblems(`
      kind: Workflow
      metadata: { name: flow }
      spec:
        on_error: alert
        steps:
          - { id: ask, agent: {}, routes: { default: END } }
          - { id: alert, kind: Router, when: steps.ask == error.code, routes: { true: END, false: END } }
      #                                            ^^^ maybe-unset: on_error
      `));

  it("checks fields against the input, a schema, a template and a Join", () =>
    checkProblems(
      `${TYPED}
          - id: score
            agent:
              prompt: "Hi {{ customer.nmae }}"
      #                               ^^^^ unknown-field
              output:
                schema: { properties: { tags: { type: array, items: { type: string } } } }
                map: { tag: tags }
      #                ^^^ unknown-field
          - { id: shape, kind: Template, template: { first: "{{ previous.tags[0].text }}" } }
      #                                                                          ^^^^ unknown-field: "previous.tags[0]" has no field "text". It is text.
          - { id: all, kind: Join }
          - { id: reply, kind: Response, response: "{{ steps.all.shape.frist }}" }
      #                                                                ^^^^^ unknown-field
      `,
      ["nmae", "name"],
      ["tag", "tags"],
      ["frist", "first"],
    ));

  it("tells how to get fields from an agent that gives text", () =>
    checkProblems(`
      - { id: score, agent: {} }
      - { id: reply, kind: Response, response: "{{ steps.score.total }}" }
      #                                                        ^^^^^ unknown-field: output.schema
      `));

  it("finds Liquid's traps", () =>
    checkProblems(
      `
      - id: pick
        kind: Router
        cases:
          - { when: a and b or c, then: x }
      #                     ^^ template-syntax: parentheses
          - { when: "n >", then: x }
      #                ^ template-syntax: missing
          - { when: a - b > 50, then: x }
      #               ^ template-syntax: arithmetic
          - { when: a = 1, then: x }
      #               ^ template-syntax
          - { when: "matches: (a", then: x }
      #                       ^^ invalid-regex
        routes: { x: reply, default: END }
      - id: reply
        kind: Response
        response: |
          Hi {{ input | upcse }}
      #                 ^^^^^ template-syntax
      `,
      ["=", "=="],
      ["upcse", "upcase"],
    ));
});
