kind: Workflow
metadata: { name: batch }
spec:
  steps:
    - id: each
      kind: Map
      map:
        over: input
        steps:
          - id: label
            kind: Template
            template: "No. {{ item }}"
          - { id: shout, kind: Template, template: "{{ previous }}!" }
    - id: call
      kind: Subflow
      subflow: { workflow: helper, input: "{{ previous.size }}" }
      routes: { default: END, error: sum }
    - { id: sum, kind: Response, response: Never reached. }
