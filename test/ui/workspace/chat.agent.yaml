kind: Workflow
metadata: { name: chat }
spec:
  steps:
    - id: reply
      kind: Agent
      agent: { model: local, prompt: "{{ input }}" }
---
kind: AgentModel
metadata: { name: local }
spec:
  provider: openai
  model: small
  api_base: ${MODEL_URL}
  api_key: ${CHAT_KEY}
---
kind: Tests
metadata: { name: chat-cases }
spec:
  workflow: chat
  cases:
    - { id: answers, input: "Hello", expected: { contains: "Hi" } }
