kind: Tests
metadata: { name: triage }
spec:
  workflow: triage
  cases_from: { file: more.csv }
  cases:
    - { id: asks, input: Where is it?, tags: [model], expected: { contains: on its way } }
    - { id: greets, input: hello, expected: { contains: Hello } }
---
kind: Workflow
metadata: { name: triage }
spec:
  steps:
    - id: sort
      kind: Router
      when: "contains: hello"
      routes:
        true: greet
        false: answer
    - id: answer
      kind: Agent
      agent: { prompt: "Answer: {{ input }}" }
      routes:
        default: END
        error: sorry
    - id: greet
      kind: Response
      response: Hello!
    - id: sorry
      kind: Response
      response: Sorry.
---
kind: AgentModel
metadata: { name: default }
spec: { provider: openai, model: fake, api_base: "${MODEL_URL}" }
