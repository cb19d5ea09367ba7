kind: Workflow
metadata: { name: reviewer }
spec:
  steps:
    - id: review
      kind: AutonomousAgent
      agent:
        steering: Review the pull request. Read its diff, and run its checks.
        tools:
          - mcp: pulls
---
kind: Connection
metadata: { name: pulls }
spec:
  type: mcp
  command: npx
  args: [--offline, --no-update-notifier, pull-requests]
---
kind: AgentModel
metadata: { name: default }
spec:
  provider: openai
  model: fake
  api_base: ${MODEL_URL}
