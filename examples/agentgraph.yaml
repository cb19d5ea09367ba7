# This file marks the project: names resolve among the files in and below this folder.
kind: Project
metadata:
  name: examples

# No model is named "default" here, so the mock model answers. To use a real one, remove the # from these lines.
# ---
# kind: AgentModel
# metadata:
#   name: default
# spec:
#   provider: openai
#   model: gpt-4o-mini
#   api_key: ${OPENAI_API_KEY}
