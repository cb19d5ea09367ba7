# Built on the canvas.
kind: Workflow
metadata:
  name: built
spec:
  steps: []
---
kind: AgentModel
metadata: { name: fast }
spec: { provider: mock }
