kind: Workflow
metadata: { name: support }
spec:
  steps:
    - id: topic
      kind: Agent
      agent: { model: default, prompt: "Name the topic of: {{ input }}" }
    - id: reply
      kind: Agent
      agent:
        model: default
        prompt: Answer the question about {{ steps.topic }}
    - id: check
      kind: Router
      when: "contains: guarantee"
      routes: { true: unsafe, false: END }
    - { id: unsafe, kind: Response, status: failed, response: "The reply makes a promise: {{ previous }}" }
