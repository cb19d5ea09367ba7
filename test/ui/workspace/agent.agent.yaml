kind: Workflow
metadata: { name: agent }
spec:
  supervisor:
    steer_message: You know the time by now.
    rules: [{ when: tool_repeated, tool: current_datetime, count: 2, then: steer }]
  steps:
    - id: why
      kind: Note
      note: "Payments need a person, <b>always</b>. The agent asks when it is unsure."
    - id: work
      kind: AutonomousAgent
      agent:
        model: scripted
        steering: Settle the bill.
        prompt: "{{ input }}"
        tools:
          - { ref: pay, approval: true }
          - builtin: current_datetime
          - builtin: ask_person
          - workflow: helper
      routes: { default: END, aborted: gave_up }
    - { id: pay, kind: Template, description: Pays., template: "Paid {{ amount }}, {{ payee.size }}" }
    - { id: gave_up, kind: Response, response: Gave up. }
---
kind: AgentModel
metadata: { name: scripted }
spec: { provider: openai, model: small, api_base: "${MODEL_URL}", api_key: a-dummy-key-for-the-agent }
