kind: Workflow
metadata:
  name: rag-assistant
  description: Answers from the shop's handbook, and cites where each fact came from.
spec:
  input:
    type: string
    description: The question
    examples: [How long does a refund take?]
  steps:
    - id: find
      kind: Search
      search: { knowledge: handbook, query: "{{ input }}", limit: 3 }

    - id: found
      kind: Router
      when: not_empty
      routes: { "true": answer, "false": unknown }

    - id: answer
      kind: Agent
      agent:
        system: Answer from the passages alone, and cite them like [1]. If they do not say, say so.
        prompt: |
          {{ steps.find }}

          Question: {{ input }}
      routes: { default: END }

    - id: unknown
      kind: Response
      response: The handbook says nothing about that.
---
kind: Knowledge
metadata:
  name: handbook
  description: The shop's rules on returns, shipping and warranty.
spec:
  sources:
    - path: handbook
  # A search goes by words. To have it go by meaning too, remove the # from this line.
  # embedding: { model: openai/text-embedding-3-small }
---
kind: Tests
metadata:
  name: rag-assistant
spec:
  workflow: rag-assistant
  cases:
    - id: finds-the-refund-rule
      input: How long does a refund take?
      expected:
        when: steps.find contains "[1] handbook/returns.md"
        must_call: answer

    - id: nothing-in-the-handbook
      input: Opening hours?
      mocks:
        find: { result: "" }
      expected:
        contains: says nothing
        must_not_call: answer
