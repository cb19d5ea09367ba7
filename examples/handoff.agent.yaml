kind: Workflow
metadata:
  name: handoff
  description: A front desk hands each request to the specialist for it.
spec:
  input:
    type: string
    description: The request
    examples: [I was charged twice this month.]
  steps:
    - id: front_desk
      kind: Agent
      agent:
        prompt: "Which team should handle this? {{ input }}"
        output: { format: signal }
      routes: { billing: to_billing, technical: to_technical }

    - id: to_billing
      kind: Subflow
      subflow: { workflow: billing-specialist, input: "{{ input }}" }
      routes: { default: reply }

    - id: to_technical
      kind: Subflow
      subflow: { workflow: technical-specialist, input: "{{ input }}" }
      routes: { default: reply }

    - id: reply
      kind: Response
      response: "From the {{ steps.front_desk }} team: {{ previous }}"
---
kind: Workflow
metadata:
  name: billing-specialist
  description: Answers questions about invoices and charges.
spec:
  steps:
    - id: answer
      kind: Agent
      agent:
        system: You explain invoices and charges, briefly.
        prompt: "{{ input }}"
        max_tokens: 200
---
kind: Workflow
metadata:
  name: technical-specialist
  description: Solves problems with the product.
spec:
  steps:
    # This specialist can itself consult the other, as a subagent.
    - id: solve
      kind: AutonomousAgent
      agent:
        steering: You solve technical problems, briefly. Ask billing only about charges.
        prompt: "{{ input }}"
        tools:
          - workflow: billing-specialist
---
kind: Tests
metadata:
  name: handoff
spec:
  workflow: handoff
  cases:
    - id: billing
      input: I was charged twice this month.
      mocks:
        front_desk: { signal: billing }
      expected:
        contains: from the billing team
        must_not_call: [to_technical]

    - id: technical
      input: The app will not start.
      mocks:
        front_desk: { signal: technical }
      expected:
        must_call: [to_technical]
