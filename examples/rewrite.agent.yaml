kind: Workflow
metadata:
  name: rewrite
  description: Drafts a slogan, validates it, and drafts again from the feedback.
spec:
  input:
    type: string
    description: The product
    examples: [A kettle that whistles tunes]
  steps:
    - id: draft
      kind: Agent
      max_visits: 3
      agent:
        system: |
          You write slogans.
          {% if steps.check %}You wrote "{{ steps.draft }}". {{ steps.check.reasons | join: " " }}{% endif %}
        prompt: "One slogan for: {{ input }}"
        max_tokens: 60
      routes: { default: check, exhausted: give_up }

    - id: check
      kind: Validator
      validate:
        when: previous.size <= 80
        reason: That has {{ previous.size }} characters. Use at most 80.
      routes: { pass: END, fail: draft }

    - id: give_up
      kind: Response
      response: "No draft passed. {{ steps.check.reasons | join: ' ' }}"
      status: failed
---
kind: Tests
metadata:
  name: rewrite
spec:
  workflow: rewrite
  cases:
    - id: second-draft-passes
      input: A kettle that whistles tunes
      mocks:
        draft:
          - result: The one kettle in the whole wide world that whistles a cheerful tune while your water boils.
          - result: Tea, with a tune.
      expected:
        equals: Tea, with a tune.

    - id: gives-up-after-three-drafts
      input: A kettle that whistles tunes
      mocks:
        check: { signal: fail }
      expected:
        status: failed
        contains: No draft passed
