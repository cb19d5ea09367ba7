kind: Workflow
metadata: { name: talk }
spec:
  steps:
    - id: reply
      kind: Agent
      agent: { model: talker, prompt: "{{ input }}", memory: { turns: 5 } }
---
kind: AgentModel
metadata: { name: talker }
spec: { provider: openai, model: small, api_base: "${MODEL_URL}", api_key: a-dummy-key-for-the-chat }
