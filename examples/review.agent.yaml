kind: Workflow
metadata:
  name: review
  description: Two reviewers read a text side by side, and an editor rewrites it until it is short enough.
spec:
  input:
    type: string
    description: The text to improve
    examples: ["Our product is very good and you should definitely buy it."]
  start: [clarity, tone]
  steps:
    - id: clarity
      kind: Agent
      agent:
        prompt: "Name one unclear phrase in: {{ input }}"
        max_tokens: 60
      routes: { default: notes, error: notes }

    - id: tone
      kind: Agent
      agent:
        prompt: "Name the tone of: {{ input }}"
        max_tokens: 60
      routes: { default: notes, error: notes }

    # A reviewer that failed arrives here as {error}, and the run goes on.
    - id: notes
      kind: Join

    - id: rewrite
      kind: Agent
      max_visits: 3
      agent:
        system: |
          You are an editor. The reviewers said: {{ steps.notes }}
          {% if steps.rewrite %}Your last version was too long: {{ steps.rewrite }}{% endif %}
        prompt: "Rewrite this in one sentence: {{ input }}"
        max_tokens: 100
      routes: { default: length, exhausted: give_up }

    - id: length
      kind: Router
      when: "longer_than: 280"
      routes: { true: rewrite, false: END }

    - id: give_up
      kind: Response
      response: No version was short enough.
      status: failed
---
kind: Tests
metadata:
  name: review
spec:
  workflow: review
  cases:
    - id: short-at-once
      input: Buy our product, because it is good.
      mocks:
        rewrite: { result: Our product saves you an hour a day. }
      expected:
        equals: Our product saves you an hour a day.
        must_call: [clarity, tone]

    - id: survives-a-slow-reviewer
      input: Buy our product, because it is good.
      mocks:
        tone: { error: timeout }
        rewrite: { result: Our product saves you an hour a day. }
      expected:
        when: steps.notes.tone.error.code == "timeout"

    - id: gives-up-after-three-rounds
      input: Buy our product, because it is good.
      mocks:
        length: { signal: true }
      expected:
        status: failed
        contains: short enough
