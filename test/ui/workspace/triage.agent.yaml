kind: Workflow
metadata: { name: triage }
spec:
  steps:
    - id: summary
      agent:
        prompt: "Summarize: {{ input }}"
      routes: { default: [tone, facts] }
    - id: tone
      agent:
        prompt: "Name the tone of: {{ steps.summary }}"
      routes: { default: reply }
    - id: facts
      agent:
        prompt: "List the facts in: {{ steps.summary }}"
      routes: { default: reply }
    - id: reply
      agent:
        prompt: >-
          Answer {{ steps.facts }}
      routes: { default: END }
