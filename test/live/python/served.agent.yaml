kind: Workflow
metadata: { name: chat }
spec:
  steps:
    - { id: reply, kind: Agent, agent: { model: default, prompt: "{{ input }}" } }
---
kind: Workflow
metadata: { name: refunds }
spec:
  steps:
    - id: review
      kind: HumanInTheLoop
      human:
        message: "Refund {{ input }}?"
        form: { type: object, required: [amount], properties: { amount: { type: number } } }
      routes: { approved: pay, rejected: sorry }
    - { id: pay, kind: Response, response: { refunded: "{{ steps.review.amount }}" } }
    - { id: sorry, kind: Response, response: No refund. }
---
kind: Workflow
metadata: { name: greet }
spec:
  trigger: { path: /greet, method: GET }
  input: { type: object, required: [who], properties: { who: { type: string } } }
  steps:
    - { id: say, kind: Response, response: "Hello, {{ who }}" }
---
kind: Workflow
metadata: { name: count }
spec:
  trigger: { path: /count }
  input:
    type: object
    title: Run
    required: [goods]
    properties:
      goods: { type: array, items: { $ref: "#/$defs/item" } }
      tags: { type: array }
    $defs:
      item: { type: object, properties: { price: { type: number } } }
  steps:
    - { id: say, kind: Response, response: "{{ goods | size }}" }
---
kind: Workflow
metadata: { name: broken }
spec:
  steps:
    - {
        id: crash,
        kind: Functional,
        script: { language: javascript, code: throw new Error("out of order"); },
      }
