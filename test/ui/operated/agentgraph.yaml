kind: Project
metadata: { name: shop }
spec: {}
---
kind: AgentModel
metadata: { name: default }
spec:
  provider: openai
  model: fake
  api_base: ${MODEL_URL}
  api_key: ${MODEL_KEY}
  price: { input: 2.5, output: 10 }
