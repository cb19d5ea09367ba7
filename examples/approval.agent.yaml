kind: Workflow
metadata:
  name: support
  description: Answers questions at once, and has a person approve each refund.
spec:
  input:
    type: string
    description: The customer's message
    examples: ["Please refund order 42"]
  steps:
    - id: classify
      kind: Agent
      agent:
        model: default
        prompt: "Is this a refund request or a question? {{ input }}"
        output: { format: signal }
      routes: { refund: draft, question: answer }

    - id: draft
      kind: Agent
      agent:
        model: default
        system: You write short, warm replies for a shop.
        prompt: "Confirm the refund that this customer asks for: {{ input }}"
        max_tokens: 200

    - id: review
      kind: HumanInTheLoop
      human:
        message: "Send this reply? {{ steps.draft }}"
      routes: { approved: END, rejected: decline }

    - id: decline
      kind: Response
      response: |
        Sorry, we cannot refund this order.
        {%- if steps.review.comment != "" %} {{ steps.review.comment }}{% endif %}

    - id: answer
      kind: Agent
      agent:
        model: default
        system: You write short, warm replies for a shop.
        prompt: "{{ input }}"
        max_tokens: 200
---
kind: Tests
metadata:
  name: support
spec:
  workflow: support
  cases:
    - id: approved-refund
      input: Please refund order 42
      mocks:
        classify: { signal: refund }
        review: { signal: approved }
      expected:
        must_call: [draft, review]
        must_not_call: [decline]

    - id: rejected-refund
      input: Please refund order 42
      mocks:
        classify: { signal: refund }
        review: { signal: rejected, result: { comment: It was delivered a year ago. } }
      expected:
        contains: [sorry, a year ago]

    - id: question-needs-nobody
      input: Do you ship to Iceland?
      mocks:
        classify: { signal: question }
      expected:
        must_not_call: [review]
        when: output != ""
