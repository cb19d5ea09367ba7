kind: Tests
metadata: { name: support }
spec:
  workflow: support
  gate: 0.8
  cases_from: { file: questions.csv }
---
kind: Workflow
metadata: { name: support }
spec:
  steps:
    - id: sort
      kind: Router
      when: "contains: refund"
      routes: { true: billing, false: general }
    - id: billing
      kind: Response
      response: "Refunds take 5 days. You asked: {{ input }}"
    - id: general
      kind: Response
      response: "We are open from 9 to 5. You asked: {{ input }}"
